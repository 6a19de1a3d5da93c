"""The files, directories and calendar that a program in the glue form sees."""

import shutil
import tempfile
import unittest
from pathlib import Path

from scripts.lib.cache import key_of
from scripts.lib.toolchain import (
    NATIVE,
    Encoding,
    Program,
    Release,
    Target,
    build,
    cached,
    require_current_release,
)
from tests.support.guest_case import HAS_UBSAN, TIERS, WASM_RUN, GuestCase, Outcome, run

PROGRAMS = Path(__file__).parent / "programs"
GLUE = Target(Encoding.INVOKE, glue=True)
MINIFIED = Target(Encoding.INVOKE, glue=True, flags=("-O3",))

# Emscripten can preload a file with such a name, but cannot embed one.
AWKWARD_NAME = 'it\'s "größe"'


def program(name: str, *link_flags: str) -> Program:
    return Program(name, (PROGRAMS / f"{name}.c",), link_flags=link_flags)


def write_files(folder: Path, files: dict[str, str]) -> None:
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def tool_with_assets(option: str, target: Target, *flags: str, name: str = AWKWARD_NAME) -> Path:
    # The first ends at an offset that a minifier writes as 1e3.
    files = {"a/filler": "x" * 1000, f"a/{name}": "named", "z.txt": "last"}
    assets = cached("assets", key_of(files), lambda folder: write_files(folder / "files", files))
    return build(program("file_tool", option, f"{assets}/files@/", *flags), target)


def snapshot(folder: Path) -> dict[Path, tuple[int, ...]]:
    statuses = {path: path.lstat() for path in folder.rglob("*")}
    return {path: (s.st_mode, s.st_size, s.st_mtime_ns) for path, s in statuses.items()}


class FilesCase(GuestCase):
    """Runs guests from `box`, which lies beside `outside`, with `scratch` as the host's TMPDIR."""

    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory())).resolve()
        self.scratch = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.box = self.folder / "box"
        write_files(self.folder, {"box/file": "inside", "outside/secret": "secret"})

    def guest(self, tier: str, *arguments: str | Path, zone: str = "UTC0") -> Outcome:
        settings = (f"TMPDIR={self.scratch}", f"TZ={zone}")
        outcome = run("env", *settings, WASM_RUN, f"--tier={tier}", *arguments, cwd=self.box)
        self.assertEqual(list(self.scratch.iterdir()), [], "the guest used the host's TMPDIR")
        return outcome

    def assert_prints(self, expected: str, *arguments: str | Path) -> None:
        for tier in TIERS:
            with self.subTest(tier=tier, arguments=arguments):
                self.assertEqual(self.guest(tier, *arguments), Outcome(0, expected, ""))


class LikeNative(FilesCase):
    def setUp(self) -> None:
        super().setUp()
        require_current_release()  # For its 64-bit time_t.

    def assert_file_calls_like_native(self, target: Target) -> None:
        def new_folder() -> Path:
            return Path(tempfile.mkdtemp(dir=self.folder))

        expected = run(build(program("file_calls"), NATIVE), cwd=new_folder())
        self.assertIn("by name", expected.out)
        module = build(program("file_calls"), target)
        for tier in TIERS:
            with self.subTest(tier=tier):
                actual = self.guest(tier, "--dir", new_folder(), module)
                self.assertEqual(actual.out, expected.out)
                self.assertEqual(actual, expected)
                self.assertEqual(self.guest(tier, "--cwd=/tmp", module), expected)

    def test_file_calls(self) -> None:
        self.assert_file_calls_like_native(GLUE)

    def test_file_calls_with_minified_names(self) -> None:
        self.assert_file_calls_like_native(MINIFIED)

    def test_calendar(self) -> None:
        native, module = (build(program("calendar"), target) for target in (NATIVE, GLUE))
        for zone in ("CET-1CEST,M3.5.0,M10.5.0/3", "AEST-10AEDT,M10.1.0,M4.1.0/3", "IST-5:30"):
            expected = run("env", f"TZ={zone}", native)
            for tier in TIERS:
                with self.subTest(zone=zone, tier=tier):
                    self.assertEqual(self.guest(tier, module, zone=zone).out, expected.out)


class Tree(FilesCase):
    def setUp(self) -> None:
        super().setUp()
        self.tool = build(program("file_tool"), GLUE)

    def test_without_a_grant_there_is_only_a_private_tree(self) -> None:
        listed = ("cd", ".", "list", "/", "list", "/tmp")
        self.assert_prints("/\ndev\nhome\nproc\ntmp\n", self.tool, *listed)
        self.assert_prints("written\n", self.tool, "put", "/tmp/note", "cat", "/tmp/note")

    def test_a_tree_of_any_depth_ends_with_its_guest(self) -> None:
        self.assert_prints("", self.tool, "bury", "/tmp/deep", "symlink", "../..,/tmp/link")

    @unittest.skipIf(HAS_UBSAN, "UBSan needs a pipe to check a virtual call")
    def test_a_host_without_descriptors_is_the_guests_emfile(self) -> None:
        limited = ("prlimit", "--nofile=64", WASM_RUN, "--timeout=60", "--dir", ".")
        steps = ("mkdir", "a", "hoard", "a/file", "wait", "1", "put", "/tmp/x", "cat", "/dev/null")
        self.assertEqual(run(*limited, self.tool, *steps, cwd=self.box), Outcome(0, "\n", ""))

    def test_files_in_memory_count_against_the_limit(self) -> None:
        self.assert_prints("", self.tool, "fill", "/tmp/large")
        for tier in TIERS:
            for name in ("/tmp/large", "pipe"):
                outcome = self.guest(tier, "--max-memory=20M", self.tool, "fill", name)
                self.assertEqual(outcome.out, "fill failed: No space left on device\n")
        again = ("fill", "/tmp/large", "unlink", "/tmp/large") * 3
        self.assert_prints("", "--max-memory=30M", self.tool, *again)

    def test_new_files_outside_tmp_are_reported_as_discarded(self) -> None:
        def note(files: str, grant: str, pronoun: str) -> str:
            cause = "which the guest wrote in memory"
            return f"wasm-run: discarded {files}, {cause}; --dir {grant} would keep {pronoun}\n"

        for tier in TIERS:
            outcome = self.guest(tier, self.tool, "put", "a", "put", "b", "put", "/tmp/c")
            self.assertEqual(outcome, Outcome(0, "", note('"/a" and 1 more', ".::/", "them")))
            outcome = self.guest(tier, "--dir", ".", self.tool, "put", "../beside")
            self.assertEqual(outcome.err, note(f'"{self.folder}/beside"', str(self.folder), "it"))
            self.assertFalse((self.folder / "beside").exists())
        self.assert_prints("", self.tool, "put", "a", "unlink", "a", "mkdir", "b")

    def test_absolute_links_lead_into_the_guests_tree(self) -> None:
        (self.box / "link").symlink_to("/data/file")
        steps = ("cat", "link", "symlink", "/data,/tmp/a", "cat", "/tmp/a/link")
        self.assert_prints("inside\ninside\n", "--dir", ".::/data", self.tool, *steps)

    def test_the_working_directory_follows_a_rename(self) -> None:
        steps = ["mkdir", "a", "mkdir", "a/b", "mkdir", "c", "put", "c/x", "cd", "a/b"]
        steps += ["rename", "/tmp/a,/tmp/c/d", "cd", ".", "cat", "../../x", "put", "here"]
        expected = "/tmp/a/b\n/tmp/c/d/b\nwritten\n"
        self.assert_prints(expected, "--cwd=/tmp", self.tool, *steps)
        for tier in TIERS:
            folder = Path(tempfile.mkdtemp(dir=self.folder))
            outcome = self.guest(tier, "--dir", f"{folder}::/tmp", self.tool, *steps)
            self.assertEqual(outcome, Outcome(0, expected, ""))
            self.assertTrue((folder / "c/d/b/here").exists())

    def test_a_file_moves_between_memory_and_a_grant(self) -> None:
        steps = ("rename", "file,/tmp/x", "list", ".", "rename", "/tmp/x,file", "list", "/tmp")
        self.assert_prints("", "--dir", ".::/box", self.tool, *steps)
        self.assertEqual([path.read_text() for path in self.box.iterdir()], ["inside"])

    def test_a_directory_moves_from_memory_into_a_grant(self) -> None:
        steps = ["mkdir", "/tmp/a", "mkdir", "/tmp/a/b", "put", "/tmp/a/b/x"]
        steps += ["symlink", "b/x,/tmp/a/link", "rename", "/tmp/a,moved", "list", "/tmp"]
        for tier in TIERS:
            outcome = self.guest(tier, "--dir", ".::/box", self.tool, *steps)
            self.assertEqual(outcome, Outcome(0, "", ""))
            self.assertEqual((self.box / "moved/link").read_text(), "written")
            shutil.rmtree(self.box / "moved")

    def test_a_mapping_that_was_not_changed_undoes_no_write(self) -> None:
        self.assert_prints("", "--dir", ".", self.tool, "view", "file", "put", "file")
        self.assertEqual((self.box / "file").read_text(), "written")

    def test_home_may_be_no_directory(self) -> None:
        self.assert_prints("/dev/null\n", "--env=HOME=/dev/null", self.tool, "getenv", "HOME")

    def test_descriptors_are_listed(self) -> None:
        steps = ("cd", "/proc/self/fd", "view", "/tmp/x", "list", "../fd", "cat", "3")
        expected = "/proc/self/fd\n0\n1\n2\n3\n4\nwritten\n"  # 4 is the listing itself.
        self.assert_prints(expected, self.tool, "put", "/tmp/x", *steps)

    def test_where_node_differs_from_linux(self) -> None:
        self.assert_prints("ok\n", build(program("like_node"), GLUE))

    def test_what_leads_to_a_grant_stays(self) -> None:
        attempts = [("rename", "/a,/c"), ("rename", "/a/b,/c"), ("rmdir", "/a/b")]
        self.assert_refused(("--dir", ".::/a/b"), attempts)

    def test_a_shared_mapping_is_written_back_at_the_end(self) -> None:
        for tier in TIERS:
            for ending in ((), ("abort", "")):
                (self.box / "file").write_text("inside")
                self.guest(tier, "--dir", ".", self.tool, "map", "file", *ending)
                self.assertEqual((self.box / "file").read_text(), "Mnside")

    def test_the_terminal_is_the_standard_streams(self) -> None:
        steps = ("cat", "/dev/tty", "put", "/dev/tty")
        self.assertEqual(run(WASM_RUN, self.tool, *steps, stdin="typed").out, "typed\nwritten")

    def test_a_trusted_guest_gets_the_working_directory_and_the_environment(self) -> None:
        steps = ("cd", ".", "cat", "file", "getenv", "TZ", "mkdir", "/backstop-data")
        self.assert_prints(f"{self.box}\ninside\nUTC0\n", "-A", self.tool, *steps)
        self.assertFalse(Path("/backstop-data").exists())
        self.assert_refused(("-A",), [("cat", "../outside/secret")])

    def test_a_working_directory_must_exist(self) -> None:
        outcome = self.guest("auto", "--cwd=/absent", self.tool)
        self.assertEqual(outcome.status, 2)
        self.assertIn("cannot start in '/absent'", outcome.err)

    def test_the_working_directory_follows_links(self) -> None:
        (self.box / "a/b").mkdir(parents=True)
        (self.box / "link").symlink_to("a/b")
        steps = ("cd", "link", "cat", "../../file", "cd", "/box/link/..")
        self.assert_prints("/box/a/b\ninside\n/box/a\n", "--dir", ".::/box", self.tool, *steps)

    def test_a_device_has_a_real_path(self) -> None:
        self.assert_prints("/dev/null\n", self.tool, "realpath", "/dev/null")

    def test_the_first_grant_is_the_working_directory(self) -> None:
        self.assert_prints(
            f"{self.box}\ninside\n", "--dir", ".", self.tool, "cd", ".", "cat", "file"
        )
        renamed = ("--dir", ".::/data/in", "--dir", "../outside::out")
        steps = ("cd", "..", "list", ".", "cat", "../out/secret")
        self.assert_prints("/data\nin\nsecret\n", *renamed, self.tool, *steps)

    def test_grants_keep_their_places(self) -> None:
        grants = ("--dir", ".", "--dir-ro", "../outside")
        steps = ("cat", "../outside/secret", "cat", self.box / "file", "list", "..")
        self.assert_prints("secret\ninside\nbox\noutside\n", *grants, self.tool, *steps)

    def test_a_grant_at_the_root_leaves_tmp_private(self) -> None:
        self.assert_prints(
            "inside\n", "--dir", ".::/", self.tool, "put", "/tmp/x", "cat", "/../file"
        )
        self.assertEqual([path.name for path in self.box.iterdir()], ["file"])

    def test_environment_has_defaults(self) -> None:
        steps = ("getenv", "HOME", "getenv", "USER", "getenv", "TMPDIR")
        self.assert_prints("/home/web_user\nme\nunset\n", "--env", "USER=me", self.tool, *steps)

    def test_calls_that_are_not_provided_fail_with_enosys(self) -> None:
        for tier in TIERS:
            for name in ("socket", "system"):
                expected = Outcome(1, f"{name} failed: Function not implemented\n", "")
                self.assertEqual(self.guest(tier, self.tool, name, "true"), expected)

    def test_failing_after_a_denial_suggests_a_grant(self) -> None:
        for tier in TIERS:
            for steps in (("cat", "file"), ("put", "folder/new"), ("cat", str(self.box / "file"))):
                with self.subTest(tier=tier, steps=steps):
                    [hint] = self.guest(tier, self.tool, *steps).err.splitlines()
                    self.assertIn("--dir", hint)
                    self.assertIn(steps[1], hint)
            self.assertEqual(self.guest(tier, "--dir", ".", self.tool, "cat", "absent").err, "")

    def assert_refused(self, grants: tuple[str, ...], attempts: list[tuple[str, str]]) -> None:
        before = snapshot(self.folder)
        for tier in TIERS:
            for name, operand in attempts:
                with self.subTest(tier=tier, attempt=(name, operand)):
                    outcome = self.guest(tier, *grants, self.tool, name, operand)
                    self.assertEqual(outcome.status, 1)
                    self.assertTrue(outcome.out.startswith(f"{name} failed"), outcome.out)
        self.assertEqual(snapshot(self.folder), before)

    @staticmethod
    def changes_in(folder: str) -> list[tuple[str, str]]:
        existing, new = f"{folder}/secret", f"{folder}/new"
        return [
            *((name, existing) for name in ("put", "unlink", "chmod", "touch", "truncate")),
            *((name, new) for name in ("put", "mkdir", "mkfifo")),
            ("rename", f"{existing},taken"),
            ("rename", f"file,{new}"),
            ("symlink", f"file,{new}"),
        ]

    def test_no_path_leads_out_of_a_grant(self) -> None:
        outside = self.folder / "outside"
        (self.box / "relative").symlink_to("../outside")
        (self.box / "absolute").symlink_to(outside)
        (self.box / "here").symlink_to(".")
        attempts = []
        for way in ("../outside", str(outside), "relative", "absolute", "here/../outside"):
            attempts += [("cat", f"{way}/secret"), ("stat", way), ("list", way), ("cd", way)]
            attempts += self.changes_in(way)
        self.assert_refused(("--dir", "."), attempts)

    def test_a_read_only_grant_allows_no_change(self) -> None:
        grants = ("--dir", ".", "--dir-ro", "../outside::/data")
        self.assert_refused(grants, self.changes_in("/data"))

    def test_a_guest_cannot_make_a_file_setuid(self) -> None:
        self.assert_prints("", "--dir", ".", self.tool, "chmod", "file")
        self.assertEqual((self.box / "file").stat().st_mode & 0o7777, 0o700)


class BuildOptions(FilesCase):
    def assert_has_assets(self, tool: Path, name: str = AWKWARD_NAME) -> None:
        steps = (
            "cat",
            f"/a/{name}",
            "cat",
            "./z.txt",
            "put",
            "a/new",
            "list",
            "a",
            "unlink",
            "a/new",
        )
        printed = f"named\nlast\nfiller\n{name}\nnew\n"
        self.assert_prints(printed, tool, *steps)
        self.assert_prints(f"{printed}inside\n", "--dir", ".", tool, *steps, "cat", "file")

    def test_embedded_files(self) -> None:
        self.assert_has_assets(tool_with_assets("--embed-file", GLUE, name="in two"), "in two")

    def test_embedded_files_and_system_of_3_1_6(self) -> None:
        target = Target(Encoding.INVOKE, glue=True, flags=("-O3",), release=Release.DEBIAN)
        tool = tool_with_assets("--embed-file", target, name="in two")
        self.assert_has_assets(tool, "in two")
        outcome = self.guest("auto", tool, "system", "true")
        self.assertEqual(outcome.out, "system failed: Function not implemented\n")

    def test_preloaded_files(self) -> None:
        self.assert_has_assets(tool_with_assets("--preload-file", MINIFIED))
        self.assert_has_assets(tool_with_assets("--preload-file", GLUE, "-O0").with_suffix(".wasm"))

    def test_a_short_missing_or_linked_package_is_named(self) -> None:
        copy = shutil.copytree(tool_with_assets("--preload-file", MINIFIED).parent, self.box / "c")
        (copy / "file_tool.data").write_text("short")
        self.assertIn("does not match the script", self.guest("auto", copy / "file_tool.js").err)
        (copy / "file_tool.data").unlink()
        outcome = self.guest("auto", copy / "file_tool.js")
        self.assertEqual(outcome.status, 1)
        self.assertIn("file_tool.data': No such file", outcome.err)
        (copy / "file_tool.data").symlink_to(copy / "file_tool.wasm")
        self.assertIn("symbolic link", self.guest("auto", copy / "file_tool.js").err)

    def test_a_compressed_package(self) -> None:
        tool = tool_with_assets("--preload-file", GLUE, "-O0", "-sLZ4")
        self.assert_has_assets(tool)
        copy = shutil.copytree(tool.parent, self.box / "c")
        (copy / "file_tool.data").write_bytes(b"\xff" * 5000)
        self.assertIn("does not match the script", self.guest("auto", copy / "file_tool.js").err)

    def test_wasmfs_gets_its_preloaded_files_and_its_input(self) -> None:
        tool = tool_with_assets("--preload-file", MINIFIED, "-sWASMFS", name="plain")
        self.assert_prints("named\nfiller\nplain\n", tool, "cat", "/a/plain", "list", "/a")
        self.assertEqual(run(WASM_RUN, tool, "cat", "/dev/stdin", stdin="typed").out, "typed\n")

    def test_noderawfs_starts_in_the_hosts_directory_and_stays_confined(self) -> None:
        tool = build(program("file_tool", "-sNODERAWFS"), GLUE)
        self.assert_prints(f"{self.box}\ninside\n", "--dir", "..", tool, "cd", ".", "cat", "file")
        for tier in TIERS:
            outcome = self.guest(tier, tool, "cat", self.box / "file")
            self.assertEqual(outcome.out, "cat failed: No such file or directory\n")
        self.assert_prints("secret\n", "-A", tool, "cat", "../outside/secret")
