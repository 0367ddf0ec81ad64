from itertools import product

from hycut.sources.files.parts import Share


def test_parts_cover_every_row_once_and_in_order():
    for count, n_pieces, size in product(range(1, 8), range(9), (0, 1, 10)):
        found = [
            (piece, row)
            for index in range(count)
            for piece, rows in Share(index, count).pieces(n_pieces)
            for row in rows(size)
        ]
        assert found == list(product(range(n_pieces), range(size)))
