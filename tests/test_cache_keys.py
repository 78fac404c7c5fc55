import compileall
import shutil

from conformance.build.compiler import shaping_digests
from conformance.support.data_files import PACKAGE


def test_bytecode_keeps_the_cache_and_an_edited_header_does_not(tmp_path):
    shutil.copytree(
        PACKAGE / "probes", tmp_path / "probes", ignore=shutil.ignore_patterns("__pycache__")
    )
    fresh = shaping_digests(tmp_path)
    compileall.compile_dir(tmp_path, quiet=1)
    assert shaping_digests(tmp_path) == fresh
    (tmp_path / "probes/sources/probe.h").write_text("")
    assert shaping_digests(tmp_path) != fresh
