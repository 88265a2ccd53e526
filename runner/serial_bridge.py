"""Joins `assay hunt --runner` to a board that runs the runner on a serial line.

assay hunt --runner "python serial_bridge.py /dev/ttyACM0 --reset 'pyocd reset'" -o findings
"""

import argparse
import os
import shlex
import subprocess
import sys
import threading

import serial


def copy_from(line: serial.SerialBase) -> None:
    try:
        while True:
            sys.stdout.buffer.write(line.read(line.in_waiting or 1))
            sys.stdout.buffer.flush()
    except OSError as error:
        print(error, file=sys.stderr, flush=True)
        os._exit(1)  # The other thread waits for input.


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("port", help="a device, or a URL that pyserial takes")
    parser.add_argument("--baud", type=int, default=115200)
    parser.add_argument(
        "--reset", help="a command that resets the board; Assay starts anew after a crash or a hang"
    )
    arguments = parser.parse_args()
    if arguments.reset:
        reset = shlex.split(arguments.reset)
        subprocess.run(reset, stdin=subprocess.DEVNULL, stdout=sys.stderr, check=True)
    line = serial.serial_for_url(arguments.port, arguments.baud)
    threading.Thread(target=copy_from, args=[line], daemon=True).start()
    while data := os.read(sys.stdin.fileno(), 4096):
        line.write(data)
    os._exit(0)  # The other thread waits for the board.


if __name__ == "__main__":
    main()
