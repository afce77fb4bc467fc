"""A host's meson project that fetches the library from a git URL."""

import json
import shutil

from builds import HERE, call, repository
from support import EXAMPLES, TestCase

WRAP = """[wrap-git]
url = {}
revision = HEAD

[provide]
dependency_names = fsmbot, fsmbot-wheelly, fsmbot-core
"""


class Subproject(TestCase):
    def test_a_host_builds_with_the_libraries_alone_and_runs(self):
        self.write("subprojects/libfsmbot.wrap", WRAP.format(repository().as_uri()))
        shutil.copy(HERE / "meson_host" / "meson.build", self.folder)
        shutil.copy(EXAMPLES / "null_driver.c", self.folder / "main.c")
        options = ["--force-fallback-for=fsmbot", "-Ddebug=false", "-Dlibfsmbot:werror=true"]
        call("meson", "setup", "build", *options, cwd=self.folder)
        call("ninja", "-C", "build", "host", cwd=self.folder)
        self.assertIn(
            "completed", call("build/host", EXAMPLES / "agents/patrol.yml", cwd=self.folder)
        )
        targets = json.loads(call("meson", "introspect", "--targets", "build", cwd=self.folder))
        self.assertEqual(
            [each["name"] for each in targets if each["type"] == "executable"], ["host"]
        )
