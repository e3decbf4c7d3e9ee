import unittest

import lz4


class Blocks(unittest.TestCase):
    def test_round_trip(self):
        data = bytes(range(256)) * 40
        packed = bytearray(lz4.LZ4_compressBound(len(data)))
        del packed[lz4.LZ4_compress_default(data, packed) :]
        self.assertLess(len(packed), 400)
        self.assertEqual(lz4.LZ4_decompress_safe(packed, len(data)), data)
        self.assertRaises(RuntimeError, lz4.LZ4_decompress_safe, packed, 10)

    def test_a_stream_keeps_the_memory_that_it_was_made_in(self):
        memory = bytearray(lz4.LZ4_sizeofState())
        stream = lz4.LZ4_initStream(memory)
        self.assertRaises(BufferError, memory.clear)
        self.assertEqual(lz4.LZ4_compress_fast_continue(stream, b"abc", bytearray(20), 1), 4)
