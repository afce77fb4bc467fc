"""The man page and the completion against the commands' help."""

import re
import subprocess

from support import BUILD, FSMBOT, ROOT, TestCase, fsmbot

PAGE = BUILD / "tools/manual" / "fsmbot.1"
COMMANDS = re.findall(r"^  ([a-z-]+) ", fsmbot("--help").stdout, re.MULTILINE)

COMPLETE = """
source "$1"; shift
COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
$(complete -p fsmbot | grep -o '_fsmbot') "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
echo "${COMPREPLY[@]}"
"""


def options_of(command):
    items = re.findall(r"^ {2,6}(-.*?)(?:  |$)", fsmbot(command, "--help").stdout, re.MULTILINE)
    return set(re.findall(r"--[\w-]+", " ".join(items)))


class Manual(TestCase):
    def complete(self, *words):
        command = [
            "bash",
            "-c",
            COMPLETE,
            "bash",
            ROOT / "tools/manual" / "completion.sh",
            FSMBOT,
            *words,
        ]
        return set(subprocess.check_output(command, text=True, cwd=self.folder).split())

    def test_the_page_shows_every_word_of_every_commands_help(self):
        groff = ["groff", "-man", "-ww", "-Tascii", "-P-cbou", "-rLL=400n", PAGE]
        result = subprocess.run(groff, capture_output=True, text=True, check=True)
        self.assertEqual(result.stderr, "")
        shown = " ".join(result.stdout.split())
        self.assertGreater(len(COMMANDS), 10)
        for command in COMMANDS:
            words = fsmbot(command, "--help").stdout.split()
            self.assertEqual(words[:3], ["usage:", "fsmbot", command])
            self.assertIn(" ".join(words[1:]), shown)

    def test_commands_and_their_options_are_completed(self):
        self.assertEqual(self.complete(""), {*COMMANDS, "--help", "--version"})
        self.assertEqual(self.complete("comp"), {"compile"})
        self.assertEqual(self.complete("run", "--ag"), {"--agent"})
        self.assertEqual(self.complete("plan", "--to"), {"--to"})
        for command in COMMANDS:
            self.assertEqual(self.complete(command, "--"), options_of(command) | {"--help"})

    def test_only_folders_complete_an_option_that_takes_one(self):
        self.write("trees/a.xml", "")
        self.write("tree.xml", "")
        self.assertEqual(self.complete("check", "--library", "tr"), {"trees"})
