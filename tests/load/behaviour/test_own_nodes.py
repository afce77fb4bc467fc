"""A user's node that has the name of a built-in one."""

from dry_run import DryRunCase, document


def model(tag, name, *ports):
    ports = "".join(f'<input_port name="{port}"/>' for port in ports)
    return f'<TreeNodesModel><{tag} ID="{name}">{ports}</{tag}></TreeNodesModel>'


DECLARED = [
    ("Spin", 'turns="2"', model("Action", "Spin", "turns")),
    ("Spin", "", model("Action", "Spin", "turns")),
    ("BackUp", 'backup_dist="far" gear="1"', model("Action", "BackUp", "backup_dist", "gear")),
    ("FollowPath", "", model("Action", "FollowPath")),
    ("Sleep", 'seconds="2"', model("Action", "Sleep", "seconds")),
    ("MoveTo", 'x="1" y="2"', model("Action", "MoveTo", "x", "y", "theta")),
    ("MoveTo", 'target="kitchen"', model("Action", "MoveTo", "target")),
    ("ClearMap", 'layer="a"', model("Action", "ClearMap", "layer")),
    ("Stuck", 'since="3"', model("Condition", "Stuck", "since")),
    ("Plan", "", model("Action", "Plan"))]


class OwnNodes(DryRunCase):
    def check(self, status, body, others="", *options):
        return self.expect(status, "check", *options,
                           self.write("tree.xml", document(body, others))).stderr

    def test_a_declared_node_is_the_users(self):
        for name, ports, declaration in DECLARED:
            with self.subTest(declaration):
                body = f"<{name} {ports}/>"
                self.check(0, body, declaration, "--stub-unknown")
                self.assertIn("[unknown-node]", self.check(1, body, declaration))
                self.ticks(body, [f"F {name}:F", f"S {name}:S"], declaration, **{name: "FS"})
                output, _ = self.play("tree.xml", {"ticks": 1, "default": "SUCCESS"})
                self.assertEqual(output["ticks"], [{"status": "SUCCESS",
                                                    "events": [f"{name}:SUCCESS"]}])

    def test_the_hosts_action_runs(self):
        tree = document('<Wait minutes="5"/>', model("Action", "Wait", "minutes"))
        self.write("library/tree.xml", tree)
        self.expect(0, "objective", "--library", "library", "Main", "--leaf",
                    """Wait=head -n 1 > asked; echo '{"status": "SUCCESS"}'""")
        self.assertIn('"minutes"', (self.folder / "asked").read_text())

    def test_a_decorator_and_an_included_model(self):
        self.write("model.xml", f'<root>{model("Decorator", "Cooldown", "seconds")}</root>')
        body, include = '<Cooldown seconds="1"><Wait/></Cooldown>', '<include path="model.xml"/>'
        self.check(0, body, include, "--stub-unknown")
        self.assertIn("[unknown-node]", self.check(1, body, include))

    def test_a_library_files_model_is_for_that_file_alone(self):
        self.write("lib/a.xml", '<root BTCPP_format="4"><BehaviorTree ID="A"><AlwaysSuccess/>'
                                f'</BehaviorTree>{model("Action", "Wait", "minutes")}</root>')
        self.ticks('<Sequence><SubTree ID="A"/><Wait wait_duration="0.1"/></Sequence>', ["R", "S"],
                   options=["--library", "lib"])

    def test_a_model_that_describes_the_built_in_node_means_it(self):
        palette = self.expect(0, "nodes").stdout.partition(">")[2].rpartition("<")[0]
        for declaration in (model("Action", "Wait"), model("Action", "Wait", "wait_duration"),
                            model("Action", "Wait", "wait_duration", "service_name"), palette):
            self.ticks('<Wait wait_duration="0.1"/>', ["R", "S"], declaration,
                       options=["--stub-unknown"])
            self.assertIn("[unknown-port]",
                          self.check(1, '<Wait wait_duraton="1"/>', declaration, "--stub-unknown"))
        self.check(0, '<MoveTo x="1"/>', palette)
        self.assertIn("[bad-value]", self.check(1, '<MoveTo x="0,5"/>', palette, "--stub-unknown"))

    def test_with_no_model_only_a_name_of_ours_alone_is_stubbed(self):
        for body in '<MoveTo frame="door" tolerance="0"/>', "<Task/>", \
                '<ForEachRoom rooms="a"><Wait/></ForEachRoom>':
            self.check(0, body, "", "--stub-unknown")
            self.check(1, body)
        for body in '<MoveTo x="1" z="2"/>', '<MoveTo stopDistnce="1"/>', '<Wait minutes="2"/>':
            self.assertIn("[unknown-port]", self.check(1, body, "", "--stub-unknown"))
