"""make-credentials and the manual's commands leave no secret where git would add it, or a stranger read it."""

import os
import shutil
import stat
import unittest

from support import DEPLOY, SOURCE, Test

MAKE = DEPLOY / "make-credentials"


class Git(Test):
    def setUp(self):
        super().setUp()
        self.output("git", "init", "-q")

    def addable(self):
        """Returns the files that `git add` would take."""
        return set(self.output("git", "ls-files", "--others", "--exclude-per-directory=.gitignore").split())

    def test_a_new_folder_is_ignored_whole_in_any_repository(self):
        self.output(MAKE, "some/where")
        (self.folder / "some/where/anns-login.txt").touch()
        self.assertEqual(self.addable(), set())

    def test_a_folder_with_other_files_keeps_them_and_its_rules(self):
        (self.folder / ".gitignore").write_text("*.o")
        for name in ("game.cc", "game.o", "token", "admin.token"):
            (self.folder / name).touch()
        self.output(MAKE, ".")
        rules = (self.folder / ".gitignore").read_text()
        self.output(MAKE, ".")
        self.assertEqual(self.addable(), {".gitignore", "game.cc"})
        self.assertEqual((self.folder / ".gitignore").read_text(), rules)

    def test_the_checkout_ignores_secrets_that_are_made_by_hand(self):
        shutil.copy(SOURCE / ".gitignore", self.folder)
        for folder in (self.folder, self.folder / "docs"):
            folder.mkdir(exist_ok=True)
            for name in ("token", "token.secret", "admin.token", "server.key", "server.pem", "token.cc"):
                (folder / name).touch()
        self.assertEqual(self.addable(), {".gitignore", "token.cc", "docs/token.cc"})


class Files(Test):
    def readable(self, by):
        return {file.name for file in (self.folder / "etc/keys").iterdir() if file.stat().st_mode & by}

    def test_only_the_owner_reads_them(self):
        self.output(MAKE, "etc/keys")
        self.assertEqual(self.readable(stat.S_IRGRP | stat.S_IROTH), set())

    def test_a_group_reads_what_a_server_needs_also_after_a_renewal(self):
        for flags in (["--group", str(os.getgid())], []):
            self.output(MAKE, *flags, "etc/keys")
            needed = {"ca.crt", "server.crt", "server.key", "server.pem", "token.secret"}
            self.assertEqual(self.readable(stat.S_IRGRP), needed)
            self.assertEqual(self.readable(stat.S_IROTH), set())
            for folder in ("etc", "etc/keys"):
                self.assertTrue((self.folder / folder).stat().st_mode & stat.S_IXGRP)

    def test_a_renewal_keeps_the_hosts_unless_it_names_others(self):
        for hosts, is_kept in ((["game.example.com", "192.0.2.1"], True), ([], True), (["other.example.com"], False)):
            self.output(MAKE, "keys", *hosts)
            names = self.output("openssl", "x509", "-in", "keys/server.crt", "-noout", "-ext", "subjectAltName")
            self.assertIn("DNS:posecast", names)
            self.assertEqual("DNS:game.example.com, IP Address:192.0.2.1" in names, is_kept)


if __name__ == "__main__":
    unittest.main()
