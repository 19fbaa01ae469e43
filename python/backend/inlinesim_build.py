"""The build backend (PEP 517). make does the work, so pip needs nothing from the network.

$INLINESIM_BUILD names a folder of make's to use, in place of a temporary one.
"""

import base64
import hashlib
import os
import pathlib
import re
import subprocess
import sysconfig
import tarfile
import tempfile
import zipfile

LIBRARY = "libinlinesim.so.0"
HEADER = pathlib.Path("include/inlinesim/inlinesim.h")
VERSION = re.findall(r'#define INLINESIM_VERSION "(.*)"', HEADER.read_text("utf-8"))[0]
METADATA = f"""Metadata-Version: 2.1
Name: inlinesim
Version: {VERSION}
Summary: An offline simulator and research testbed for profile-guided inliners
Requires-Python: >=3.10
Provides-Extra: all
Requires-Dist: numpy; extra == "all"
Requires-Dist: pandas; extra == "all"
Requires-Dist: gymnasium; extra == "all"
"""


def build_library() -> bytes:
    with tempfile.TemporaryDirectory() as scratch:
        given = os.environ.get("INLINESIM_BUILD")
        command = ["make", "-s", f"-j{len(os.sched_getaffinity(0))}", "library", f"BUILD={given or scratch}"]
        if subprocess.run(command if given else [*command, "DEBUG=", "FAT_LTO="]).returncode:
            raise SystemExit("libinlinesim could not be built. On Debian, install what it needs with:\n"
                             "  apt install " + " ".join(packages()))
        return pathlib.Path(given or scratch, LIBRARY).read_bytes()


def packages() -> list[str]:
    return re.findall(r"^[^#\s]+", pathlib.Path("packages/build.txt").read_text("utf-8"), re.MULTILINE)


def package_files() -> dict[str, bytes]:
    files = {f"inlinesim/{path.name}": path.read_bytes()
             for path in pathlib.Path("python/inlinesim").iterdir() if path.is_file()}
    datasets = pathlib.Path("datasets")
    studies = [study.parent for study in datasets.glob("*/**/study.json")]
    for path in datasets / "README.md", *(path for study in studies for path in study.iterdir()):
        if path.is_file():
            files[f"inlinesim/{path}"] = path.read_bytes()
    return files | {f"inlinesim/{LIBRARY}": build_library()}


def record_line(name: str, data: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()
    return f"{name},sha256={digest},{len(data)}\n"


def build_wheel(wheel_directory: str, config_settings: object = None,
                metadata_directory: object = None) -> str:
    tag = "py3-none-" + re.sub("[-.]", "_", sysconfig.get_platform())
    info = f"inlinesim-{VERSION}.dist-info"
    files = dict(sorted(package_files().items()))
    files[f"{info}/METADATA"] = METADATA.encode()
    files[f"{info}/WHEEL"] = f"Wheel-Version: 1.0\nRoot-Is-Purelib: false\nTag: {tag}\n".encode()
    record = "".join(record_line(name, data) for name, data in files.items())
    files[f"{info}/RECORD"] = f"{record}{info}/RECORD,,\n".encode()
    name = f"inlinesim-{VERSION}-{tag}.whl"
    with zipfile.ZipFile(pathlib.Path(wheel_directory, name), "w") as wheel:
        for path, data in files.items():
            wheel.writestr(path, data)
    return name


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    root = f"inlinesim-{VERSION}"
    with tarfile.open(pathlib.Path(sdist_directory, f"{root}.tar.gz"), "w:gz") as archive, \
            tempfile.NamedTemporaryFile() as info:
        for path in subprocess.check_output(["git", "ls-files", "-z"]).split(b"\0")[:-1]:
            archive.add(os.fsdecode(path), f"{root}/{os.fsdecode(path)}")
        pathlib.Path(info.name).write_text(METADATA)
        archive.add(info.name, f"{root}/PKG-INFO")
    return f"{root}.tar.gz"
