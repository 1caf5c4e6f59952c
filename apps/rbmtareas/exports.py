"""Los archivos de una carpeta o de un zip de entregas, y lo que la plataforma dice de cada uno en su nombre."""

import json
import re
import unicodedata
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import takewhile
from pathlib import Path

MAX_BYTES = 200 * 10**6
Reader = Callable[[], bytes]

NOTEBOOK = re.compile(r"(.*?)(?:\.ipynb)+(?:\.json|\.txt)?", re.IGNORECASE)  # algún navegador añade su extensión
CLUTTER = re.compile(r"(^|/)(\.(?!\.?/)|__MACOSX/|Thumbs\.db$|desktop\.ini$)")
PLATFORMS = {
    "Moodle": r"(?P<name>[^/]+?)_(?:(?P<number>\d+)_)?assignsubmission_[a-z]+_?(?:.*/)?(?P<file>[^/]*)",
    # Blackboard traduce la palabra «attempt». Su recibo se llama igual, con «.txt» en lugar del archivo.
    "Blackboard": r"(?P<name>[^/]+_[^/]+)_[^\W\d_]+_(?P<date>\d{4}(?:-\d\d){5})_?(?:.*/)?(?P<file>[^/]*)",
    "Canvas": r"(?:(?P<name>[^\W\d][^/]*?)_)??(?:(?:LATE|late)_)?(?!20\d\d_\d\d_\d\d)"  # sin fechas
    r"(?P<number>\d+|anon_[^\W_]+)_(?:\d+_|(?=(?:text|link)\.html))(?P<file>[^/]+)",
}


@dataclass
class Upload:
    """Un archivo entregado. ``stem`` es el nombre que le puso el estudiante, o ``None`` si no es un cuaderno."""

    path: str
    stem: str | None
    cells: list[str] | None  # su código, si se pudo leer
    platform: str = ""
    name: str = ""
    number: str = ""
    date: str = ""

    @property
    def account(self) -> str:
        """Quién lo subió; vacío si no viene de una plataforma."""
        return f"{self.name} {self.number}".strip()


def read_uploads(place: Path) -> list[Upload]:
    """Todos los archivos, a cualquier profundidad. Un zip se lee en memoria: nada se descomprime en el disco."""
    if place.is_dir():
        files = sorted(path for path in place.rglob("*") if path.is_file())
        return _uploads([(path.relative_to(place).as_posix(), partial(_read_file, path)) for path in files])
    try:
        archive = zipfile.ZipFile(place)
    except zipfile.BadZipFile:
        raise ValueError(f"«{place}» no es una carpeta ni un zip legible.") from None
    with archive:
        members = sorted((member for member in archive.infolist() if not member.is_dir()), key=_member_name)
        if sum(member.file_size for member in members) > MAX_BYTES:
            raise ValueError(f"«{place}», sin comprimir, pasa del límite de {MAX_BYTES / 1e6:.0f} MB.")
        return _uploads([(_member_name(member), partial(archive.read, member)) for member in members])


def _uploads(files: list[tuple[str, Reader]]) -> list[Upload]:
    uploads = [_upload(unicodedata.normalize("NFC", path), read) for path, read in files if not CLUTTER.search(path)]
    # En «título_usuario», los dos pueden llevar guiones bajos: el título es lo que todos comparten.
    titled = [upload for upload in uploads if upload.platform == "Blackboard"]
    words = zip(*(upload.name.split("_")[:-1] for upload in titled), strict=False)
    n_shared = len(list(takewhile(lambda column: len(set(column)) == 1, words)))
    for upload in titled:
        upload.name = upload.name.split("_", n_shared)[-1]
    return uploads


def _upload(path: str, read: Reader) -> Upload:
    about = {"file": path.rpartition("/")[2]}
    for platform, pattern in PLATFORMS.items():
        if found := re.search(f"(?:^|/){pattern}$", path):
            about = {**found.groupdict(""), "platform": platform}
            break
    if notebook := NOTEBOOK.fullmatch(about.pop("file")):
        return Upload(path, notebook[1], _code_cells(read), **about)
    return Upload(path, stem=None, cells=None, **about)


def _code_cells(read: Reader) -> list[str] | None:
    try:
        return ["".join(cell["source"]) for cell in json.loads(read())["cells"] if cell["cell_type"] == "code"]
    except Exception:  # un archivo ajeno falla de muchas maneras, y ninguna debe detener a los demás
        return None


def _read_file(path: Path) -> bytes:
    return path.read_bytes() if path.stat().st_size <= MAX_BYTES else b""


def _member_name(member: zipfile.ZipInfo) -> str:
    name = member.filename.replace("\\", "/")
    try:
        return name.encode("cp437").decode()  # macOS escribe los nombres en UTF-8 sin declararlo
    except UnicodeError:
        return name
