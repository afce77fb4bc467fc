"""The API reference that Doxygen makes of the headers."""

import subprocess
from xml.etree import ElementTree

from support import ROOT, TestCase


class Reference(TestCase):
    def test_it_builds_without_a_warning_and_describes_every_function(self):
        result = subprocess.run(
            [ROOT / "scripts" / "reference", self.folder],
            capture_output=True,
            text=True,
            check=False,
        )
        self.assertEqual((result.returncode, result.stderr), (0, ""))
        self.assertIn("fsmbot_run_step", (self.folder / "html" / "run_8h.html").read_text())
        functions = [
            member
            for page in (self.folder / "xml").glob("*_8h.xml")
            for member in ElementTree.parse(page).iter("memberdef")
            if member.get("kind") == "function"
        ]
        self.assertGreater(len(functions), 150)
        undescribed = [
            member.findtext("name")
            for member in functions
            if not any(
                member.find(part).findall("para")
                for part in ("briefdescription", "detaileddescription")
            )
        ]
        self.assertEqual(undescribed, [])

    def test_the_manual_names_every_header(self):
        page = (ROOT / "doc/reference/api.md").read_text()
        headers = [header.name for header in (ROOT / "include" / "fsmbot").iterdir()]
        self.assertEqual([name for name in headers if f"fsmbot/{name}" not in page], [])
