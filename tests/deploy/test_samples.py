"""Every sample answers a flag with its usage, and needs neither a server nor its library for that."""

import os
import sys
import unittest

from support import PROGRAMS, SOURCE, Test

SAMPLES = SOURCE / "client_samples"


class Usage(Test):
    def check(self, *command):
        for flags, status in ((["--help"], 0), (["-h"], 0), (["127.0.0.1:1", "--help"], 0), (["--wrong"], 2)):
            with self.subTest(command=command, flags=flags):
                result = self.attempt(*command, *flags, env=os.environ | {"DISPLAY": ""})
                self.assertEqual(result.returncode, status, result.stderr)
                self.assertRegex(result.stderr if status else result.stdout, "(?i)usage: |--help")

    def samples(self, pattern):
        found = list(SAMPLES.glob(pattern))
        self.assertTrue(found)
        return found

    def test_c_and_cpp(self):
        for name in ["c_client", *(sample.stem for sample in self.samples("*.cc"))]:
            self.check(PROGRAMS / name)

    @unittest.skipUnless((PROGRAMS / "viewer").exists(), "the viewer is not built")
    def test_viewer(self):
        self.check(PROGRAMS / "viewer")

    def test_python(self):
        for sample in self.samples("python/*.py"):
            self.check(sys.executable, sample)

    def test_lua(self):
        for sample in self.samples("lua/*.lua"):
            self.check("lua5.4", sample)

    def test_csharp(self):
        library = (SOURCE / "sdk/bindings/csharp").glob("*.cs")
        self.output(
            "mcs", "-unsafe", "-r:System.Runtime.Serialization", "-target:library", "-out:Posecast.dll", *library
        )
        for sample in self.samples("csharp/*.cs"):
            self.output("mcs", "-r:Posecast.dll", "-out:sample.exe", sample)
            self.check("mono", "sample.exe")


if __name__ == "__main__":
    unittest.main()
