from regionseek.ranking.grouping import grouped

CAT, SMALL_CAT, WHISKERS, COFFEE, SMALL_COFFEE, COLLAGE, POSTER = range(7)


def test_a_collage_does_not_join_its_parts():
    alike = [(CAT, SMALL_CAT), (COFFEE, SMALL_COFFEE)]
    holding = [(COLLAGE, CAT), (COLLAGE, SMALL_CAT), (COLLAGE, COFFEE)]
    assert grouped(alike, holding) == [{CAT, SMALL_CAT}, {COFFEE, SMALL_COFFEE}]


def test_a_crop_and_an_inset_join_their_original():
    holding = [(POSTER, CAT), (POSTER, WHISKERS), (CAT, WHISKERS)]
    assert grouped([], holding) == [{CAT, WHISKERS, POSTER}]
