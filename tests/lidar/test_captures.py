"""Real captures of an LD06, sent down a pseudo-terminal to the driver."""

import gzip
import json
import math
import random
import struct
import subprocess

from support import BUILD, DATA, DataTestCase, seeds

PACKET = 47


def capture(number):
    return bytes.fromhex(gzip.decompress(
        (DATA / "laser" / f"ld06_{number}.hex.gz").read_bytes()).decode())


def crc(data):
    remainder = int.from_bytes(data, "big") << 8
    while remainder > 255:
        remainder ^= 0x14D << remainder.bit_length() - 9
    return remainder


def points_of(packet):
    """Degrees clockwise, and millimetres."""
    first, *ranges, last = struct.unpack("<4xH" + "Hx" * 12 + "H3x", packet)
    return [((first + (last - first) % 36000 * i / 11) / 100 % 360, each)
            for i, each in enumerate(ranges)]


def good_packets(data):
    packets = (data[at:at + PACKET] for at in range(0, len(data), PACKET))
    return [each for each in packets if crc(each) == 0]


def read(data):
    """A last packet from the other side of the circle brings out the points that are gathering."""
    last = bytearray(good_packets(data[-PACKET:])[0][:-1])
    for at in 4, 42:
        struct.pack_into("<H", last, at, (struct.unpack_from("<H", last, at)[0] + 17000) % 36000)
    output = subprocess.run([BUILD / "tests" / "read-lidar"], stdout=subprocess.PIPE, check=True,
                            input=data + last + bytes([crc(last)]) + last[:2]).stdout
    return [json.loads(line) for line in output.splitlines()]


class Captures(DataTestCase):
    def assert_points(self, scans, packets):
        found = [point for scan in scans for point in scan["points"]]
        expected = [point for packet in packets for point in points_of(packet)]
        self.assertEqual([each[1] for each in found], [each[1] for each in expected])
        self.assertLess(max(abs(math.remainder(math.degrees(ours[0]) + theirs[0], 360))
                            for ours, theirs in zip(found, expected)), 0.001)

    def test_every_point_of_every_good_packet_comes_out(self):
        for number, count, zeros, total in (1, 10440, 0, 18888552), (2, 47964, 495, 241210029):
            data = capture(number)
            scans = read(data)
            ranges = [point[1] for scan in scans for point in scan["points"]]
            self.assertEqual((len(ranges), ranges.count(0), sum(ranges)), (count, zeros, total))
            self.assert_points(scans, good_packets(data))

    def test_turns_are_whole_and_take_a_tenth_of_a_second(self):
        for number, least in (1, 22), (2, 104):
            turns = [scan for scan in read(capture(number)) if not scan["is_partial"]]
            self.assertIn(len(turns), range(least, least + 3))
            for before, turn in zip(turns[3:], turns[4:]):
                self.assertIn(len(turn["points"]), range(450, 460))
                self.assertAlmostEqual(turn["time_ms"] - before["time_ms"], 101, delta=3)
                ages = [point[2] for point in turn["points"]]
                self.assertEqual((ages, ages[-1]), (sorted(ages, reverse=True), 0))
                self.assertAlmostEqual(ages[0], 101, delta=2)

    def test_dropped_bytes_cost_only_their_own_packets(self):
        packets = good_packets(capture(1))
        for seed in range(seeds(20)):
            generator = random.Random(seed)
            data, whole = b"", []
            for packet in packets[:-1]:
                if generator.random() < 0.1:
                    # A damaged header would also cost the packet before it.
                    at = generator.randrange(2, PACKET)
                    packet = packet[:at] + packet[at + generator.randint(1, 4):]
                else:
                    whole.append(packet)
                data += packet
            scans = read(data + packets[-1])
            self.assert_points(scans, whole + packets[-1:])
            self.assertGreaterEqual(sum(not scan["is_partial"] for scan in scans), 21)
