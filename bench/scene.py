#!/usr/bin/env python3
"""Writes a region archive (OAR) of any number of prims, the same every time.

The prims are on flat land, in linksets of up to 20, half of which stand in clusters. They are
phantom, unless the scene is solid; nothing else differs.
Shapes, names and per-face textures vary; the textures themselves are absent.
"""

import argparse
import base64
import io
import math
import random
import struct
import tarfile
import uuid
from collections.abc import Iterator, Sequence
from pathlib import Path

REGION_M = 256
GROUND_M = 21.0
CLUSTERS = 24
CLUSTER_SPREAD_M = 9.0
TEXTURES = 300
OWNER = "11111111-2222-3333-4444-555555555555"
LINKSET_SIZES = range(1, 21)
LINKSET_WEIGHTS = [1 / size for size in LINKSET_SIZES]
NAMES = ["Object", "Bench", "Wall", "Stair", "Lamp", "Roof beam", "Garden fence", "Window frame"]
# Profile and path curves of a box, cylinder, prism, sphere and torus.
CURVES = [(1, 16), (0, 16), (3, 16), (5, 32), (0, 32)]

CONTROL = f"""<?xml version="1.0" encoding="utf-8"?>
<archive major_version="0" minor_version="8"><assets_included>False</assets_included>
<region_info><size_in_meters>{REGION_M},{REGION_M}</size_in_meters></region_info></archive>"""

Vector = Sequence[float]


def element(name: str, value: object) -> str:
    return f"<{name}>{value}</{name}>"


def coordinates(vector: Vector) -> str:
    return "".join(element(axis, f"{value:.6f}") for axis, value in zip("XYZW", vector))


class Builder:
    def __init__(self, solid: bool) -> None:
        self.flags = "None" if solid else "Phantom"
        self.dice = random.Random(1)
        self.textures = [self.new_id() for _ in range(TEXTURES)]
        self.clusters = [self.anywhere() for _ in range(CLUSTERS)]

    def new_id(self) -> uuid.UUID:
        return uuid.UUID(int=self.dice.getrandbits(128), version=4)

    def anywhere(self) -> Vector:
        return [self.dice.uniform(0, REGION_M) for _ in "xy"]

    def place(self) -> Vector:
        spot = self.anywhere()
        if self.dice.random() < 0.5:
            spot = [self.dice.gauss(at, CLUSTER_SPREAD_M) for at in self.dice.choice(self.clusters)]
        inside = [min(max(at, 1), REGION_M - 1) for at in spot]
        return [*inside, GROUND_M + 0.5 + self.dice.expovariate(0.3)]

    def rotation(self) -> Vector:
        parts = [self.dice.gauss(0, 1) for _ in "xyzw"]
        return [part / math.hypot(*parts) for part in parts]

    def texture_entry(self) -> bytes:
        """Eleven fields, each a default, then exceptions for sets of faces, with 0 between."""
        faces = self.dice.sample(range(6), self.dice.choices([0, 1, 2, 4], [60, 20, 14, 6])[0])
        textures = self.dice.choice(self.textures).bytes + b"".join(
            bytes([1 << face]) + self.dice.choice(self.textures).bytes for face in faces)
        colour = self.dice.choice([bytes(3), self.dice.randbytes(3)]) + b"\0"
        repeats = [struct.pack("<f", self.dice.choice([1, 1, 2, 4])) for _ in "uv"]
        unset = [bytes(size) for size in (2, 2, 2, 1, 1, 1, 16)]
        return b"\0".join([textures, colour, *repeats, *unset])

    def shape(self) -> str:
        profile, path = self.dice.choice(CURVES)
        taper = self.dice.choice([100, 100, self.dice.randint(101, 200)])
        fields = {
            "ProfileCurve": profile,
            "TextureEntry": base64.b64encode(self.texture_entry()).decode(),
            "ExtraParams": "AA==",
            "PathCurve": path,
            "PathScaleX": taper,
            "PathScaleY": taper,
            "PCode": 9,
            "ProfileEnd": self.dice.choice([0, 0, 0, self.dice.randrange(25000)]),
            "ProfileHollow": self.dice.choice([0, 0, 0, self.dice.randrange(45000)]),
        }
        return "".join(element(*field) for field in fields.items())

    def prim(self, place: Vector, link_number: int) -> str:
        name = self.dice.choice(NAMES)
        offset = [self.dice.uniform(-4, 4) if link_number > 1 else 0 for _ in "xyz"]
        fields = {
            "CreatorID": element("UUID", OWNER),
            "UUID": element("UUID", self.new_id()),
            "Name": name,
            "Material": 3,
            "GroupPosition": coordinates(place),
            "OffsetPosition": coordinates(offset),
            "RotationOffset": coordinates(self.rotation()),
            "Text": name if self.dice.random() < 0.01 else "",
            "LinkNum": link_number,
            "Shape": self.shape(),
            "Scale": coordinates([self.dice.lognormvariate(-0.2, 0.9) for _ in "xyz"]),
            "OwnerID": element("UUID", OWNER),
            "Flags": self.flags,
        }
        return element("SceneObjectPart", "".join(element(*field) for field in fields.items()))

    def linksets(self, prims: int) -> Iterator[str]:
        while prims > 0:
            size = min(prims, self.dice.choices(LINKSET_SIZES, LINKSET_WEIGHTS)[0])
            prims -= size
            place = self.place()
            root = self.prim(place, 1 if size > 1 else 0)
            children = "".join(self.prim(place, number) for number in range(2, size + 1))
            yield element("SceneObjectGroup", root + element("OtherParts", children))


def add_file(archive: tarfile.TarFile, name: str, content: bytes) -> None:
    entry = tarfile.TarInfo(name)
    entry.size = len(content)
    archive.addfile(entry, io.BytesIO(content))


def write_scene(path: Path, prims: int, solid: bool = False) -> None:
    partial = path.with_suffix(".partial")
    with tarfile.open(partial, "w:gz", compresslevel=1, format=tarfile.USTAR_FORMAT) as archive:
        add_file(archive, "archive.xml", CONTROL.encode())
        add_file(archive, "terrains/Bench.r32", struct.pack("<f", GROUND_M) * REGION_M**2)
        for number, linkset in enumerate(Builder(solid).linksets(prims)):
            add_file(archive, f"objects/{number}.xml", linkset.encode())
    partial.replace(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prims", type=int)
    parser.add_argument("archive", type=Path)
    parser.add_argument("--solid", action="store_true")
    arguments = parser.parse_args()
    write_scene(arguments.archive, arguments.prims, arguments.solid)


if __name__ == "__main__":
    main()
