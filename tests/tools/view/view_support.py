"""What the tests of the viewer's server share."""

import http.client
import json
import os
import re
import subprocess
import time

import support

HUNT = ("-c", support.EXAMPLES / "executor.yml", "--seed", 7)


class TestCase(support.TestCase):
    def start(self, *arguments, **environment):
        """Starts `view` or `run --view`, and learns its port and token."""
        self.process = subprocess.Popen(
            [support.FSMBOT, *map(str, arguments), "--port=0"],
            cwd=self.folder,
            env={**os.environ, "TMPDIR": str(self.folder), **environment},
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )
        self.addCleanup(self.stop, self.process)
        for line in self.process.stdout if arguments[0] == "view" else self.process.stderr:
            if url := re.fullmatch(r"url: http://127\.0\.0\.1:(\d+)(?:/#token=(\w+))?\n", line):
                self.port, self.token = int(url[1]), url[2]
                return
        self.fail(f"it printed no URL: {self.process.stderr.read()}")

    def stop(self, process=None):
        """Interrupts it, and returns its exit status and the rest of its standard error."""
        process = process or self.process
        if process.stderr.closed:
            return None
        process.terminate()
        errors = process.communicate(timeout=120)[1]
        self.assertNotIn("Sanitizer", errors)
        return process.returncode, errors

    def fetch(self, path, body=None, **headers):
        """A header given as None is left out."""
        headers = {"Authorization": f"Bearer {self.token}", **headers}
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)
        try:
            connection.request(
                "GET" if body is None else "POST",
                path,
                body if body is None or isinstance(body, bytes) else json.dumps(body),
                {name: value for name, value in headers.items() if value is not None},
            )
            response = connection.getresponse()
            return response, response.read()
        finally:
            connection.close()

    def ask(self, path, body=None, status=200, **headers):
        response, reply = self.fetch(path, body, **headers)
        self.assertEqual(response.status, status, reply)
        return json.loads(reply)

    def frame(self, time_ms):
        return self.ask("/frame", {"time_ms": time_ms})

    def events(self):
        events, until_ms, last_ms = [], -1, self.ask("/status")["last_ms"]
        while until_ms < last_ms:
            page = self.ask("/events", {"from_ms": until_ms + 1})
            events += page["events"]
            until_ms = page["until_ms"]
        return events

    def layout(self, nodes, status=200):
        self.wait_for(lambda: self.fetch("/layout", {"nodes": nodes})[0].status != 202)
        return self.ask("/layout", {"nodes": nodes}, status)

    def wait_for(self, condition):
        deadline = time.monotonic() + 120
        while not (result := condition()):
            self.assertLess(time.monotonic(), deadline, "it never happened")
            time.sleep(0.02)
        return result

    def path_with_dot(self, script):
        """A PATH on which `dot` is this shell script."""
        self.write("bin/dot", f"#!/bin/sh\n{script}\n").chmod(0o755)
        return f"{self.folder / 'bin'}:{os.environ['PATH']}"
