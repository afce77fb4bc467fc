"""Building the library outside the checkout."""

import functools
import os
import pathlib
import subprocess
import tempfile

from support import FSMBOT, ROOT

HERE = pathlib.Path(__file__).parent
STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Werror"]

# For the builds that several tests of one file share.
KEPT = tempfile.TemporaryDirectory(prefix="fsmbot-cross-")
WORK = pathlib.Path(KEPT.name)

# meson points this at the checkout's build, whose library would stand in for the one under test.
os.environ.pop("LD_LIBRARY_PATH", None)


def attempt(*command, cwd=WORK, **environment):
    """Standard error comes with standard output, since QEMU prints a target's output there."""
    return subprocess.run(
        [str(word) for word in command],
        cwd=cwd,
        env={**os.environ, **{name: str(value) for name, value in environment.items()}},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=False,
    )


def call(*command, **settings):
    result = attempt(*command, **settings)
    assert result.returncode == 0, f"{command}\n{result.stdout[-6000:]}"
    return result.stdout


def once(function):
    """A build that has failed fails each test that needs it, without being tried again."""

    @functools.cache
    def outcome():
        try:
            return function(), None
        except AssertionError as error:
            return None, error

    def shared():
        result, error = outcome()
        if error:
            raise error
        return result

    return shared


def install(name, source, *options, **environment):
    """Returns the build folder and the prefix."""
    build, prefix = WORK / f"{name}-build", WORK / name
    environment["PATH"] = f"{FSMBOT.parent}{os.pathsep}{os.environ['PATH']}"
    settings = [f"--prefix={prefix}", "--libdir=lib", "-Dwerror=true", *options]
    call("meson", "setup", build, source, *settings, **environment)
    call("meson", "install", "--quiet", "-C", build, **environment)
    return build, prefix


def package_flags(prefix, *arguments):
    path = prefix / "lib" / "pkgconfig"
    return call("pkg-config", "--cflags", "--libs", *arguments, PKG_CONFIG_PATH=path).split()


def repository():
    """A git repository of the files as they are now, committed or not."""
    copy = WORK / "libfsmbot"
    author = ["-c", "user.name=Test", "-c", "user.email=test@localhost"]
    call("git", "init", "-q", copy)
    call("git", f"--git-dir={copy}/.git", f"--work-tree={ROOT}", "add", ".", cwd=ROOT)
    call("git", *author, "commit", "-q", "--no-gpg-sign", "-m", "All", cwd=copy)
    call("git", "reset", "-q", "--hard", cwd=copy)
    return copy
