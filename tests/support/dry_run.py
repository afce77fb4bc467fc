"""Runs a tree under `fsmbot dry-run`, and gives each tick as a short line."""

import json

from support import TestCase

STATUSES = {"S": "SUCCESS", "F": "FAILURE", "R": "RUNNING", "K": "SKIPPED"}
LETTERS = {word: letter for letter, word in STATUSES.items()}


def document(body, others="", version="4"):
    return (f'<root BTCPP_format="{version}" main_tree_to_execute="Main">'
            f'<BehaviorTree ID="Main">{body}</BehaviorTree>{others}</root>')


def counted(body):
    """Runs `body` with the number of the tick, from 1, in `t`."""
    return ('<ReactiveSequence><RunOnce><Script code="t:=0"/></RunOnce><Script code="t+=1"/>'
            f'{body}</ReactiveSequence>')


def piped(body):
    """Keeps ticking `body` after it has succeeded, as Nav2's trees do."""
    return f"<PipelineSequence>{body}<Sleep msec='99999'/></PipelineSequence>"


def line_of(tick):
    """Such as "R A:S B:halt"."""
    events = [event.rsplit(":", 1) for event in tick["events"]]
    return " ".join([LETTERS[tick["status"]]]
                    + [f"{name}:{LETTERS.get(what, what)}" for name, what in events])


class DryRunCase(TestCase):
    def play(self, path, script, *options, status=0):
        script_path = self.write("script.json", json.dumps(script))
        result = self.expect(status, "dry-run", path, "--script", script_path, *options)
        return json.loads(result.stdout), result.stderr

    def ticks(self, body, expected, others="", version="4", inputs=None, options=(), **leaves):
        """Ticks 100 ms apart. A leaf's statuses are letters. Returns the blackboard."""
        script = {"ticks": len(expected), "inputs": inputs or {},
                  "leaves": {name: [STATUSES[letter] for letter in letters]
                             for name, letters in leaves.items()}}
        output, _ = self.play(self.write("tree.xml", document(body, others, version)), script,
                              *options)
        self.assertEqual([line_of(tick) for tick in output["ticks"]], expected)
        return output["blackboard"]
