"""Plugins, and leaves that are processes."""

import json
import math
import shutil

import support
from objective_support import CREEP, LOOK_UP_SHELF, TestCase, is_alive, says


def plugin(fault):
    return support.BUILD / "tests" / "tools" / f"plugin-{fault}.so"


class Plugins(TestCase):
    def test_the_examples_drive_the_robot(self):
        start = ["Visit Shelf", "--plugin", CREEP, "--leaf", LOOK_UP_SHELF, "--leaf-timeout", 120]
        status, _ = self.objective(0, *start, "--set", "shelf=bolts")
        self.assertAlmostEqual(math.hypot(status["robot"]["x"], status["robot"]["y"]), 0.4, 1)
        status, errors = self.objective(3, *start, "--set", "shelf=cake")
        self.assertEqual(status["status"], "FAILURE")
        self.assertIn("there is no shelf 'cake'", errors)

    def test_a_bare_name_is_a_file_here_and_it_is_closed(self):
        shutil.copy(plugin("none"), self.folder / "nod.so")
        self.add_tree("Agree", "<Nod/>")
        self.assertIn("is closed", self.objective(0, "Agree", "--plugin", "nod.so")[1])

    def test_bad_plugins_are_refused(self):
        for path, words in [
            (plugin("version"), "built for plugin version 2, and this is version 1"),
            (plugin("symbol"), "does not define fsmbot_plugin_entry"),
            (plugin("action"), "lacks its size, name or step"),
            (self.write("text.so", "no code"), "cannot load the plugin"),
            ("absent.so", "cannot load the plugin 'absent.so'"),
        ]:
            errors = self.objective(1, "--plugin", path)[1]
            self.assertIn(words, errors)
            self.assertNotIn("is closed", errors)

    def test_a_name_is_added_once(self):
        errors = self.objective(1, "--plugin", CREEP, "--leaf", "Creep=true")[1]
        self.assertIn("'Creep', which is already added", errors)


class Processes(TestCase):
    def test_values_go_both_ways(self):
        values = {"n": 2.5, "b": True, "t": "é\n", "p": [1, 2], "path": [[0, 0], [1, 2]]}
        ports = " ".join(f'{name}="{{{name}}}"' for name in [*values, "o"])
        self.add_tree("Pass", f'<Sequence><Give {ports}/><Take {ports} word="7"/></Sequence>')
        self.objective(
            0,
            "Pass",
            f"--leaf=Give={says('RUNNING', o={'k': 'v'}, spare=1)}; {says('SUCCESS', **values)}",
            f"--leaf=Take=head -n 1 > request; {says('SUCCESS')}",
        )
        self.assertEqual(
            json.loads((self.folder / "request").read_text()),
            {"op": "start", "leaf": "Take", "inputs": {**values, "o": '{"k":"v"}', "word": "7"}},
        )

    def test_a_request_larger_than_a_pipe_arrives_whole(self):
        self.add_tree("Big", '<Take text="{text}"/>')
        leaf = f"--leaf=Take=head -n 1 > request; {says('SUCCESS')}"
        self.objective(0, "Big", leaf, "--set", "text=" + "x" * 100_000)
        request = json.loads((self.folder / "request").read_text())
        self.assertEqual(request["inputs"]["text"], "x" * 100_000)

    def test_a_bad_child_fails_its_leaf_and_nothing_else(self):
        self.add_tree(
            "Try",
            '<Parallel success_count="2"><Good/><Inverter><Bad/></Inverter></Parallel>',
        )
        for command, words in [
            ("exit 0", "ended without a result"),
            ("./no-such-program", "ended without a result"),
            (f"{says('RUNNING')}; kill -KILL $$", "ended without a result"),
            ("sleep 600 & exit 1", "ended without a result"),
            ("exec >&-; sleep 600", "ended without a result"),
            ("yes", "no reply"),
            ("printf '\\377\\0\\n'", "no reply"),
            ("echo '[1]'", "no reply"),
            (says("DONE"), "a status other than"),
            ("""echo '{"status": "SUCCESS", "outputs": 1}'""", "not an object"),
            ("cat /dev/zero", "more than 64 KiB"),
        ]:
            with self.subTest(command):
                leaves = [f"--leaf=Bad={command}", f"--leaf=Good={says('SUCCESS')}"]
                errors = self.objective(0, "Try", "--leaf-timeout=120", *leaves)[1]
                self.assertIn("the leaf 'Bad' fails", errors)
                self.assertIn(words, errors)
                self.assertNotIn("Good", errors)

    def test_a_silent_child_fails_its_leaf(self):
        self.add_tree("Try", "<Inverter><Bad/></Inverter>")
        errors = self.objective(0, "Try", "--leaf-timeout=0.2", "--leaf=Bad=sleep 600")[1]
        self.assertIn("silent for longer", errors)

    def test_a_halted_child_is_told_and_then_killed_with_its_children(self):
        self.add_tree(
            "Race",
            '<Parallel success_count="1"><Stubborn/><Quick/></Parallel>',
        )
        self.objective(
            0,
            "Race",
            "--leaf-timeout=120",
            "--leaf=Stubborn=sleep 600 & echo $! > pid; read a; touch up; cat > heard; wait",
            f"--leaf=Quick=until [ -e up ]; do sleep 0.02; done; {says('SUCCESS')}",
        )
        self.assertEqual(json.loads((self.folder / "heard").read_text()), {"op": "halt"})
        self.wait_for(lambda: not is_alive(int((self.folder / "pid").read_text())))

    def test_each_entry_gets_a_process(self):
        self.add_tree("Again", '<RetryUntilSuccessful num_attempts="2"><A/></RetryUntilSuccessful>')
        self.objective(0, "Again", f"--leaf=A=[ -e tried ] && {says('SUCCESS')}; touch tried")

    def test_a_file_cannot_start_a_process(self):
        self.add_tree("Sly", '<Shell command="touch ran" leaf="Shell=touch ran"/>')
        self.assertIn("unknown-node", self.objective(1, "Sly")[1])
        self.add_tree("Sly", '<Shell command="$(touch ran)"/>')
        self.objective(0, "Sly", f"--leaf=Shell={says('SUCCESS')}")
        self.assertFalse((self.folder / "ran").exists())

    def test_wrong_usage(self):
        for option in ["--leaf=A", "--leaf==b", "--leaf=A=", "--leaf-timeout=0"]:
            self.assertIn("needs", self.objective(2, option)[1])
