"""The cases recorded from BehaviorTree.CPP, through `fsmbot dry-run`."""

import json

from support import DATA, DataTestCase, fsmbot, in_parallel, stride


class Conformance(DataTestCase):
    def fault_in(self, case):
        tree = self.write(case["id"] + ".xml", case["xml"])
        script = self.write(case["id"] + ".json",
                            json.dumps({"leaves": case["leaves"], "ticks": case["ticks"]}))
        result = fsmbot("dry-run", tree, "--script", script)
        error = case.get("expect_error")
        may_refuse = case["id"].startswith("tick-node-") or (error and not case.get("expect"))
        if result.returncode == 1 and may_refuse and result.stdout == "":
            return None
        if result.returncode != {None: 0, "load": 1, "tick": 3}[error]:
            return f"{case['id']}: exit status {result.returncode}: {result.stderr}"
        output = json.loads(result.stdout)
        if output["ticks"] != case["expect"]:
            return f"{case['id']}: ticks {output['ticks']}"
        if not error and output["blackboard"] != case["blackboard"]:
            return f"{case['id']}: blackboard {output['blackboard']}"
        return None

    def cases(self):
        lines = (DATA / "bt" / "conformance.jsonl").read_text().splitlines()
        return [json.loads(line) for line in lines]

    def test_every_case_that_rests_on_no_quirk(self):
        cases = [case for case in self.cases() if not case["id"].startswith("quirk-")]
        self.assertEqual(len(cases), 601)
        cases = cases[::stride(4)]
        faults = [fault for fault in in_parallel(self.fault_in, cases) if fault]
        self.assertFalse(faults, "\n".join(faults))

    def test_two_quirks_are_kept_and_three_are_not(self):
        for case in self.cases():
            if case["id"].startswith("quirk-"):
                is_kept = case["id"].split("-")[1] in ("skipstate", "skipcond")
                with self.subTest(case["id"]):
                    self.assertEqual(self.fault_in(case) is None, is_kept)
