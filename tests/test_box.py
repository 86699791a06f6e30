import pytest

from regionseek.box import Box
from regionseek.errors import BadBox


@pytest.mark.parametrize(
    "text", ["0,380,20,30", " 0.2, 379.6, 20, 30", "3.05e-05,3.800000000000000000e+02,2E1,30"]
)
def test_a_box_is_read_as_programs_write_numbers(text):
    assert Box.parse(text) == Box(0, 380, 20, 30)


@pytest.mark.parametrize("number", ["1e9", "1e999", "1e", "nan", "1234567890"])
def test_a_number_that_is_no_pixel_is_refused(number):
    with pytest.raises(BadBox):
        Box.parse(f"0,0,{number},1")
