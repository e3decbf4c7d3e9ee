import unittest

import libzstd as z

DATA = b"extension " * 10_000


class Zstd(unittest.TestCase):
    def decompress(self, frame):
        plain = bytearray(z.ZSTD_getFrameContentSize(frame))
        self.assertEqual(z.ZSTD_decompress(plain, frame), len(plain))
        return plain

    def test_into_buffers(self):
        room = bytearray(z.ZSTD_compressBound(len(DATA)))
        size = z.ZSTD_compress(room, DATA, z.ZSTD_CLEVEL_DEFAULT)
        self.assertLess(size, 100)
        self.assertEqual(self.decompress(room[:size]), DATA)
        self.assertIn("too small", z.ZSTD_getErrorName(z.ZSTD_compress(bytearray(3), DATA, 1)))

    def test_context(self):
        with z.ZSTD_createCCtx() as context:
            unchecked = z.ZSTD_compress2(context, DATA)
            z.ZSTD_CCtx_setParameter(context, z.ZSTD_c_checksumFlag, 1)
            checked = z.ZSTD_compress2(context, DATA)
        self.assertEqual((len(checked) - len(unchecked), self.decompress(checked)), (4, DATA))
