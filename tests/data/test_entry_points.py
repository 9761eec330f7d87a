from importlib import import_module

import pytest

import dataset_scripts
import modeling_discre
from discre_cli.dataset import NAMES
from modeling_discre.data.catalogue import BUILDERS
from modeling_discre.formats.corpora import schema

RELEASED_MODULES = """
    builder catalogue causal_explanations counterfactuals dissonance gdtb labelled_posts pdtb post_filters posteriors
    posts publishing sources twitter_relations weak_pairs
"""


@pytest.mark.parametrize("name", RELEASED_MODULES.split())
def test_the_clones_import_paths_give_the_librarys_modules(name):
    module = import_module(f"modeling_discre.data.{name}")
    assert import_module(f"dataset_scripts.{name}") is getattr(dataset_scripts, name) is module


def test_earlier_names():
    from dataset_scripts.labelled_posts import LabelledPost, SegmentedPost

    assert dataset_scripts.load is modeling_discre.load_dataset
    assert (LabelledPost, schema.LabelledPost) == (SegmentedPost, schema.ClassifiedPost)


def test_the_help_lists_every_dataset():
    assert NAMES.split(", ") == list(BUILDERS)
