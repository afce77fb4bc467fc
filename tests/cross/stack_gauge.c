// Linked with --wrap=main, it prints how deep the stack grew: it fills the free stack with a
// pattern, runs the program, and finds the lowest word that has changed.
#include <stdint.h>
#include <stdio.h>

enum { GAUGED_WORDS = 3500 };
#define PATTERN 0xa5c3961eU

extern uint32_t stack_top[] __asm__("__stack");
int real_main(void) __asm__("__real_main");
int gauged_main(void) __asm__("__wrap_main");

int gauged_main(void) {
    volatile uint32_t *const bottom = (uint32_t *)((uintptr_t)stack_top - 4 * GAUGED_WORDS);
    volatile uint32_t *word, *in_use;
    __asm__ volatile("mov %0, sp" : "=r"(in_use));
    for (word = bottom; word < in_use; word++)
        *word = PATTERN;
    const int status = real_main();
    word = bottom;
    while (*word == PATTERN)
        word++;
    printf("stack %u\n", (unsigned)((uintptr_t)stack_top - (uintptr_t)word));
    return status;
}
