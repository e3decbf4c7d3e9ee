import gzip
import os
import random
import tempfile
import unittest
import zlib

import libz

DATA = random.Random(1).randbytes(1000) * 100


class Zlib(unittest.TestCase):
    def test_checksums(self):
        for size in [0, 1, 1000, len(DATA)]:
            self.assertEqual(libz.crc32(7, DATA[:size]), zlib.crc32(DATA[:size], 7))
            self.assertEqual(libz.adler32(1, memoryview(DATA)[:size]), zlib.adler32(DATA[:size]))

    def test_compression(self):
        self.assertEqual(zlib.decompress(libz.compress2(DATA, libz.Z_BEST_SPEED)), DATA)
        self.assertEqual(libz.uncompress(destLen=2 * len(DATA), source=zlib.compress(DATA)), DATA)
        with self.assertRaises(ValueError):
            libz.uncompress(100, b"not compressed")

    def test_files(self):
        with tempfile.TemporaryDirectory() as folder:
            path = os.path.join(folder, "data.gz")
            with self.assertRaises(FileNotFoundError):
                libz.gzopen(path, "rb")
            with libz.gzopen(path, "wb") as file:
                libz.gzwrite(file, DATA)
            with gzip.open(path) as file:
                self.assertEqual(file.read(), DATA)
            file = libz.gzopen(path, "rb")
            self.assertEqual(libz.gzread(file, 10) + libz.gzread(file, len(DATA)), DATA)
            self.assertEqual(libz.gzclose(file), libz.Z_OK)
            with self.assertRaises(ValueError):
                libz.gzread(file, 1)
