"""Files as people save them give the same result as clean ones, and what is ambiguous is refused
with its cause and its place. Each row of a table is tried on every format that it fits."""

import json
import re

from formats import FOLDER, FORMATS, as_block, as_flow, as_json, machine, tree
from support import TestCase, in_parallel, stride

NUMBER = r'(?<=[ \[])-?\d+(\.\d+)?(?=[,\]\n])|(?<=dist=")[\d.]+'


def is_yaml(f):
    return f.is_document and not f.name.endswith(".json")


def with_exponents(f):
    # A state's name is text, whatever it looks like.
    return re.sub(rf"(?<!to: )(?:{NUMBER})", lambda m: f"{float(m[0]) * 1000:.0f}e-3", f.text)


def with_merge_keys(f):
    first, *rest = f.content.items()
    return (f"<<: [&a {as_flow(dict([first]))}, *a]\n") + as_block(dict(rest))


def with_backslashes(f):
    return f.text.replace(f"{FOLDER}/", f".\\{FOLDER}\\".replace("\\", "\\" * (
        2 if f.name.endswith(".json") else 1)))


# Each gives the bytes, the text, or a false value for a format that it does not fit.
SAVED = {
    "a byte-order mark": lambda f: f.text.encode("utf-8-sig"),
    "CRLF": lambda f: f.text.replace("\n", "\r\n"),
    "CR": lambda f: f.text.replace("\n", "\r"),
    "UTF-16": lambda f: f.text.replace("\n", "\r\n").encode("utf-16"),
    "UTF-16, big-endian": lambda f: f"\ufeff{f.text}".encode("utf-16-be"),
    "UTF-32": lambda f: f.text.encode("utf-32"),
    "no final newline": lambda f: f.text.rstrip(),
    "trailing blanks": lambda f: "\n" + re.sub("(?<!-)\n", " \t \n", f.text) + "\n  \n",
    "quoted numbers": lambda f: f.is_document and f.number and re.sub(NUMBER, r'"\g<0>"', f.text),
    "exponents": lambda f: f.number and with_exponents(f),
    "flow style": lambda f: is_yaml(f) and as_flow(f.content),
    "anchors, aliases and merge keys": lambda f: is_yaml(f) and with_merge_keys(f),
    "document markers": lambda f: is_yaml(f) and f"%YAML 1.1\n--- !!map\n{f.text}...\n",
    "JSON with tabs, escapes and comments":
        lambda f: f.is_document and ("// Saved.\n" * (not f.is_the_commands)
                                     + json.dumps(f.content, indent="\t")),
    "backslashes": lambda f: FOLDER in f.text and with_backslashes(f)}


def with_number(f, spelling, text=None):
    """The text with the sample's number spelled so."""
    return f.number and re.sub(rf'(?<![\w.])({re.escape(f.number)}"?(?:: |="))[\d.]+',
                               rf"\g<1>{spelling}", text or f.text, count=1)


def with_duplicate(f):
    if f.name.endswith(".xml"):
        return f.text.replace("spin_dist", 'spin_dist="1" spin_dist')
    if f.name.endswith(".map"):
        return f.text.replace("width", "width 4\nwidth")
    key, value = next(iter(f.content.items())) if f.is_document else (None, None)
    return key and (f.text + as_block({key: value}) if is_yaml(f)
                    else f"{as_json({key: value})[:-3]},{f.text[1:]}")


def with_lower_case_class(f):
    text = re.sub(r'(lass"?: "?|<(?=Spin))(\w+)', lambda m: m[1] + m[2].lower(), f.text, count=1)
    return text != f.text and text


PLACE = r":\d+:\d+: error: .*"
UNMARKED = "error: .*UTF-16 or UTF-32 with no byte-order mark; save the file as UTF-8"
AMBIGUOUS = {
    "a duplicate key": (with_duplicate, PLACE + "(twice|duplicate attribute|given once)"),
    "a tab": (lambda f: is_yaml(f) and f.text.replace("\n", "\n\t", 1), PLACE + "a tab"),
    "a decimal comma": (lambda f: with_number(f, "0,5"), PLACE + "(comma|0,5)"),
    "a decimal comma in flow style":
        (lambda f: is_yaml(f) and with_number(f, "0,5", as_flow(f.content)), PLACE + "comma"),
    "a unit": (lambda f: with_number(f, "5m"), PLACE + "(unit|5m)"),
    "a second document": (lambda f: f.text + ("---\n" if is_yaml(f) else "\n") + f.text,
                          PLACE + "(a file holds one|more rows)"),
    "a class in lower case": (with_lower_case_class, PLACE + "(did you mean|has class)"),
    "a Markdown fence": (lambda f: f.is_document and not f.is_the_commands
                         and f"```\n{f.text}```\n", PLACE + "Markdown fence"),
    "a tag": (lambda f: is_yaml(f) and with_number(f, "!include a.yml"), PLACE + "YAML tag"),
    "backslashes in double quotes":
        (lambda f: is_yaml(f) and f.text + 'path: "c:\\maps"', PLACE + "single quotes"),
    "Latin-1": (lambda f: not f.text.isascii() and f.text.encode("latin-1"), PLACE + "UTF-8"),
    "UTF-16 with no mark": (lambda f: f.text.encode("utf-16-le"), ":1:2: " + UNMARKED),
    "UTF-32 with no mark": (lambda f: f.text.encode("utf-32-be"), ":1:1: " + UNMARKED),
    "half of a UTF-16 file": (lambda f: f.text.encode("utf-16")[:41], PLACE + "cut short"),
    "zero bytes": (lambda f: f.text[:30].encode() + bytes(512), PLACE),
    "an empty file": (lambda f: b"", PLACE + "is empty"),
    "a blank file": (lambda f: "\ufeff \r\n", PLACE + "is empty"),
    "a folder": (lambda f: None, ": error: .*is a folder")}


def share_of(cases):
    return cases[::stride(4)]


class Formats(TestCase):
    def read_all(self, cases):
        return zip(cases, in_parallel(
            lambda case: case[0].read(self.folder / f"{case[0].name} {case[1]}", case[2]), cases))

    def test_files_as_people_save_them_read_alike(self):
        clean = {f.name: result for (f, _, _), result in
                 self.read_all([(f, "clean", f.text) for f in FORMATS])}
        for name, result in clean.items():
            self.assertEqual((result.returncode, result.stderr), (0, ""), name)
        cases = [(f, way, save(f)) for f in FORMATS for way, save in SAVED.items() if save(f)]
        self.assertGreater(len(cases), 180)
        for (f, way, content), result in self.read_all(share_of(cases)):
            with self.subTest(f.name, way=way):
                self.assertNotEqual(content, f.text)
                self.assertEqual((result.stderr, result.stdout), ("", clean[f.name].stdout))

    def test_what_is_ambiguous_is_refused_with_its_cause_and_place(self):
        cases = [(f, fault, spoil(f)) for f in FORMATS for fault, (spoil, _) in AMBIGUOUS.items()
                 if spoil(f) or fault == "an empty file"
                 # The command searches a folder for scenarios.
                 or (fault == "a folder" and "scenario" not in f.name)]
        self.assertGreater(len(cases), 170)
        for (f, fault, _), result in self.read_all(share_of(cases)):
            with self.subTest(f.name, fault=fault):
                self.assertRegex(result.stderr, re.escape(f.name) + AMBIGUOUS[fault][1])
                self.assertEqual(result.returncode, 1)

    def test_a_fault_has_one_place_in_every_encoding(self):
        for name, text in [("a.yml", "# \U0001f916\r\n{\U0001f916\xe9: 1, flow: []}"),
                           ("a.xml", '<root>\r\n<!-- \U0001f916\xe9 --><include/></root>')]:
            told = {self.expect(1, "check", self.write(name, f"\ufeff{text}".encode(form))).stderr
                    for form in ("utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be")}
            self.assertEqual(len(told), 1)
            self.assertRegex(told.pop(), ":2:1[25]: error")
        self.write("a.yml", "\ufeffa:\n  b\ud800c".encode("utf-16-le", "surrogatepass"))
        self.assertIn("2:4: error: the file begins as UTF-16, and here is damaged",
                      self.expect(1, "check", "a.yml").stderr)

    def test_xml_may_declare_latin_1(self):
        text = '<?xml version="1.0" encoding="ISO-8859-1"?>\n' + tree("<Caf\xe9/>")
        self.assertIn("'Caf\xe9'", self.expect(1, "check", self.write(
            "a.xml", text.encode("latin-1"))).stderr)

    def test_check_reads_every_format(self):
        for f in (f for f in FORMATS if not f.is_the_commands):
            with self.subTest(f.name):
                f.read(self.folder / f.name, f.text.encode("utf-16"))
                self.expect(0, "check", "--strict", f.name, cwd=self.folder / f.name)
        self.write("gap.txt", "o---o\n|   x\no---o\n")
        self.write("far.json", '{"class": "MazeRoute", "version": 1, "cells": [[0, 0], [1, 1]]}')
        self.assertRegex(self.expect(1, "check", "gap.txt", "far.json").stderr,
                         "gap.txt:2:5: error.*\nfar.json:1:56: error")


class Names(TestCase):
    def test_files_that_use_each_other_are_refused(self):
        circles = [
            {"a.yml": machine("{class: StateMachine, file: b.yml}"),
             "b.yml": machine("{class: StateMachine, file: ./a.yml}")},
            {"a.yml": machine("{class: BehaviorTree, file: b.xml}"),
             "b.xml": tree('<StateMachine file="a.yml"/>')},
            {"a.xml": tree("<AlwaysSuccess/>", '<include path="x/b.xml"/>'),
             "x/b.xml": '<root><include path="../a.xml"/></root>'},
            {"a.json": '{"behaviorID": "a", "behavior": "b.json"}',
             "b.json": '{"behaviorID": "b", "behavior": "a.json"}'}]
        for files in circles:
            paths = [self.write(name, text) for name, text in files.items()]
            self.assertRegex(self.expect(1, "check", paths[0]).stderr, PLACE + r"\[recursion]")

    def test_doubtful_names_are_pointed_out(self):
        cases = [
            ("a.yml", machine("{class: Halt, transitions: {Timeout: {to: a}}}"),
             "1:58: .*did you mean 'timeout'"),
            ("a.yml", machine("{class: Halt}, a: {class: Halt}"), "1:45: .*'a' is given twice"),
            ("a.xml", tree("<AlwaysSuccess/>", '<BehaviorTree ID="T"><AlwaysFailure/>'
                                               "</BehaviorTree>\n"), "2:1: .*same ID on line 1"),
            ("a.json", '[{"behaviorID": "a", "behaviorClass": "Wait"},\n'
                       '{"behaviorID": "a", "behaviorClass": "Wait"}]', r"2:\d+: .*'a'")]
        for name, text, message in cases:
            self.assertRegex(self.expect(1, "check", "--strict", self.write(name, text)).stderr,
                             message)
