# SPDX-License-Identifier: GPL-2.0-or-later
"""damage.py FILE COUNT COMMAND...

Runs COMMAND on COUNT seeded, damaged copies of FILE. Each run must end with status 0, or with
status 1 and a message. The first copy on which it does not is left as damaged.data.
"""
import random
import subprocess
import sys
from pathlib import Path


def damaged(data: bytes, rng: random.Random) -> bytes:
    copy = bytearray(data)
    # Format texts are most of a small file; half of the damage is kept off them.
    binary = [i for i, byte in enumerate(data) if byte and not 9 <= byte < 127]
    for _ in range(rng.choice((1, 2, 8))):
        at = rng.choice(binary) if rng.random() < 0.5 else rng.randrange(len(data))
        size = rng.choice((1, 1, 4, 8))
        copy[at:at + size] = rng.choice((bytes(size), b"\xff" * size, rng.randbytes(size)))
    return bytes(copy[:rng.randrange(len(copy))] if rng.random() < 0.1 else copy)


def main(path: str, count: str, *command: str) -> None:
    data = Path(path).read_bytes()
    for seed in range(int(count)):
        Path("damaged.data").write_bytes(damaged(data, random.Random(seed)))
        run = subprocess.run([*command, "damaged.data"], capture_output=True, timeout=60)
        if run.returncode != 0 and not (run.returncode == 1 and run.stderr):
            sys.exit(f"seed {seed}: status {run.returncode}: {run.stderr!r}")


if __name__ == "__main__":
    main(*sys.argv[1:])
