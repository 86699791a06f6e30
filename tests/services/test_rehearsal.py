import multiprocessing
import sys
from concurrent.futures import ProcessPoolExecutor

from numba.core.dispatcher import Dispatcher

from regionseek.services import rehearsal
from regionseek.settings import Settings
from regionseek.vocabulary.registry import ENCODERS
from tests.harness import Collection, in_process
from tests.pictures import jpeg, jpegs


def compiled():
    modules = [module for name, module in sys.modules.items() if name.startswith("regionseek.")]
    loops = {each for module in modules for each in vars(module).values() if isinstance(each, Dispatcher)}
    return {f"{loop.__name__}{types}" for loop in loops for types in loop.signatures}


def compiled_by_rehearsing_and_then_by_searching(settings):
    with in_process(settings) as site:
        for step in rehearsal.steps(site.service):
            step()
        rehearsed, collection = compiled(), Collection(site, "photos")
        collection.search(jpeg(1, quality=70))
        collection.search(jpeg(1, quality=70), box="10,10,100,80")
        return rehearsed, compiled() - rehearsed


def test_the_first_searches_after_a_rehearsal_compile_nothing(tmp_path):
    settings = Settings(data=tmp_path / "data", profile="classic", describers=1)
    with in_process(settings) as site:
        collection = Collection(site, "photos")
        collection.ingest(jpegs(range(12)))
        collection.ingest(jpegs([12]))
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as new:
        rehearsed, later = new.submit(compiled_by_rehearsing_and_then_by_searching, settings).result()
    assert rehearsed
    assert not later


def test_every_kind_of_index_is_rehearsed():
    assert {ENCODERS[name].index for name in rehearsal.ENCODERS} == {kind.index for kind in ENCODERS.values()}
