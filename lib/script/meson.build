core_sources += files(
  'bytecode.c',
  'convert.c',
  'evaluator.c',
  'rpn.c',
  'rpn_compiler.c',
  'scope.c',
  'script.c',
  'script_compiler.c',
  'script_lexer.c',
  'script_operators.c',
  'store.c',
  'store_parse.c',
)
