"""No package that `./dev` installs brings a service with it, even on a system that has no packages yet."""

import pathlib
import re
import shutil
import unittest

from support import DEPLOY, Test


class Packages(Test):
    def test_none_has_a_service(self):
        if (
            not shutil.which("apt-get")
            or "VERSION_CODENAME=bookworm" not in pathlib.Path("/etc/os-release").read_text()
        ):
            self.skipTest("`./dev` installs packages only on Debian 12")
        wanted = re.findall(r"^[a-z]\S*$", (DEPLOY / "debian-packages.txt").read_text(), re.MULTILINE)
        # A Node.js from elsewhere may conflict with Debian's npm.
        wanted.remove("npm")
        (self.folder / "status").touch()
        settings = ["-o", f"Dir::State::status={self.folder}/status", "-o", "Dir::Cache::pkgcache="]
        plan = self.attempt("apt-get", "--simulate", *settings, "install", "--no-install-recommends", *wanted)
        if "Unable to locate package cmake" in plan.stderr:
            self.skipTest("apt has no lists of packages")
        self.assertEqual(plan.returncode, 0, plan.stderr)

        # Only the packages that are installed here can be looked into. Every system has the essential ones already.
        installed = self.output("dpkg-query", "--show", "--showformat", "${Package} ${Essential} ${db:Status-Status}\n")
        packages = set(re.findall(r"^Inst (\S+)", plan.stdout, re.MULTILINE))
        self.assertFalse(packages & {"haproxy", "prometheus", "systemd", "dbus"})
        packages &= set(re.findall(r"^(\S+) no installed$", installed, re.MULTILINE))
        self.assertIn("cmake", packages)
        files = self.output("dpkg-query", "--listfiles", *packages)
        units = re.findall(r"^(?:/usr)?/lib/systemd/system/.*\.(?:service|socket|timer)$", files, re.MULTILINE)
        self.assertEqual([unit for unit in units if not pathlib.Path(unit).is_symlink()], [])


if __name__ == "__main__":
    unittest.main()
