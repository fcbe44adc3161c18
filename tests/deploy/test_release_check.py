"""`./dev release-check` chooses and runs its parts. Here a copy of the script gets parts that only leave a mark."""

import os
import shutil
import unittest

from support import SOURCE, Test


class Dispatch(Test):
    def setUp(self):
        super().setUp()
        self.checkout = self.folder / "checkout"
        (self.checkout / ".ci/release").mkdir(parents=True)
        for name in ("dev", ".ci/functions"):
            shutil.copy(SOURCE / name, self.checkout / name)
        for name, command in (("first", "true"), ("second", "false"), ("third", "true")):
            part = self.checkout / ".ci/release" / name
            part.write_text(f"#!/usr/bin/env bash\n# Checks the {name}.\nset -e\n{command}\necho {name} >>finished\n")
            part.chmod(0o755)

    def release_check(self, *arguments):
        return self.attempt(self.checkout / "dev", "release-check", *arguments)

    def finished(self):
        """Returns the parts that ran to their end, in order."""
        marks = self.checkout / "finished"
        return marks.read_text().split() if marks.exists() else []

    def test_a_failure_stops_its_own_part_only_and_fails_the_run(self):
        result = self.release_check()
        self.assertEqual(result.returncode, 1)
        self.assertEqual(self.finished(), ["first", "third"])
        self.assertRegex(result.stdout, r"summary\n +first +passed.*\n +second +FAILED.*\n +third +passed.*\n$")

    def test_only_the_named_parts_run(self):
        self.assertEqual(self.release_check("third", "first").returncode, 0)
        self.assertEqual(self.finished(), ["third", "first"])

    def test_a_wrong_name_is_refused_before_any_work(self):
        for name in ("fourth", "", "../functions", "--wrong"):
            result = self.release_check("first", name)
            self.assertEqual(result.returncode, 2)
            self.assertRegex(result.stderr, f"no part '{name}'.*\n +first ")
        self.assertEqual(self.finished(), [])

    def test_the_list_runs_nothing(self):
        for flag in ("--list", "--help"):
            self.assertRegex(self.output(self.checkout / "dev", "release-check", flag), r"second +Checks the second\.")
        self.assertEqual(self.finished(), [])


class RealParts(Test):
    def test_each_can_be_run_and_says_what_it_checks(self):
        listed = self.output(SOURCE / "dev", "release-check", "--list")
        for part in (SOURCE / ".ci/release").iterdir():
            self.assertTrue(os.access(part, os.X_OK), part)
            self.assertRegex(listed, rf"(?m)^ +{part.name} +[A-Z].*\.$")


if __name__ == "__main__":
    unittest.main()
