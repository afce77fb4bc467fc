"""The library as a host's build sees it, once installed."""

import os
import subprocess

from support import BUILD, EXAMPLES, INSTRUMENTATION, ROOT, TestCase

HEADERS = sorted((ROOT / "include" / "fsmbot").glob("*.h"))
STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Werror"]

CPP_HOST = """#include <fsmbot/fsmbot.h>
int main() {
    fsmbot_radar_map_config config = FSMBOT_INIT(fsmbot_radar_map_config);
    fsmbot_radar_map *map = nullptr;
    if (fsmbot_radar_map_new(&config, nullptr, &map, nullptr) != FSMBOT_OK) return 1;
    fsmbot_radar_map_free(map);
}
"""


class Packaging(TestCase):
    def call(self, *command, **settings):
        result = subprocess.run(
            command, capture_output=True, text=True, cwd=self.folder, check=False, **settings
        )
        self.assertEqual(result.returncode, 0, f"{command}\n{result.stdout}{result.stderr}")
        return result.stdout

    def test_each_header_compiles_alone_as_c_and_as_cpp(self):
        self.assertGreater(len(HEADERS), 10)
        for compiler in (["cc", "-std=c11", "-xc"], ["c++", "-std=c++11", "-xc++"]):
            self.call(*compiler, *STRICT, "-fsyntax-only", f"-I{ROOT / 'include'}", *HEADERS)

    def test_hosts_link_through_pkg_config(self):
        if INSTRUMENTATION:
            self.skipTest("a sanitized library needs a sanitized host")
        self.call("meson", "install", "-C", BUILD, "--no-rebuild", "--destdir", self.folder)
        package = next(self.folder.rglob("fsmbot.pc"))
        libdir, prefix = package.parents[1], next(self.folder.rglob("include")).parent
        env = dict(os.environ, PKG_CONFIG_PATH=str(package.parent), LD_LIBRARY_PATH=str(libdir))

        def flags(*options):
            return self.call(
                "pkg-config",
                f"--define-variable=prefix={prefix}",
                "--cflags",
                "--libs",
                *options,
                "fsmbot",
                env=env,
            ).split()

        self.call("c++", *STRICT, self.write("host.cpp", CPP_HOST), *flags(), "-o", "cpp")
        self.call("./cpp", env=env)
        for linking in (flags(), ["-static", *flags("--static")]):
            self.call("cc", *STRICT, EXAMPLES / "null_driver.c", *linking, "-o", "host")
            self.assertIn(
                "completed", self.call("./host", EXAMPLES / "agents" / "patrol.yml", env=env)
            )
