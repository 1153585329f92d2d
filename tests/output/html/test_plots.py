"""The axes of the plots, and the runs that they show."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import linux_only

from judge.output.html import plots


def labels(axis):
    return [label for _, label in axis.ticks]


def test_short_ranges_get_even_steps_on_both_sides():
    ratios = [each[:-1] for each in labels(plots.ratio_axis([0.85, 1.33]))]
    assert ratios == ["0.8", "1", "1.2", "1.4"]
    plot = plots.scatter([plots.Series("", [(700, 0.02), (2500, 1.5)])])
    assert labels(plot.x_axis) == ["1KB", "1.5KB", "2KB", "2.5KB"]
    assert labels(plot.y_axis) == ["20ms", "50ms", "100ms", "200ms", "500ms", "1s"]


@pytest.mark.slow
@given(st.lists(st.tuples(st.integers(0, 2**32), st.floats(0, 3600)), min_size=1, max_size=60))
def test_any_times_and_sizes_fall_inside_labelled_axes(points):
    strips = plots.strips([("", [time for _, time in points])])
    axes = [strips.axis]
    assert all(0 < position < 1 for position in strips.rows[0].summary + strips.rows[0].dots)
    if plot := plots.scatter([plots.Series("", points)]):
        axes += [plot.x_axis, plot.y_axis]
        assert all(0 < plot.x_axis.position(size) < 1 for size, _ in plot.series[0].points)
    for axis in axes:
        assert 2 <= len(set(labels(axis))) == len(axis.ticks) <= 7


@linux_only
def test_fast_plots_leave_out_a_failure_whose_time_includes_start_up(problem):
    problem.case("wrong", "10 20\n", "30\n")
    problem.case("right", "0 003\n", "3\n")
    problem.solution("print(3)")
    assert problem.judge("run", "--fast", "--html", "page.html").returncode == 1
    page = (problem.path / "page.html").read_text()
    assert "<title>main on right: " in page and "<title>main on wrong: " not in page
