"""Constructions that look like others, with the cause and the effect of each. They are model-written, and no model
trains on them."""

from tests.models.plain_sentences import rows_of_each

CONSTRUCTIONS = {
    "a condition after a pronoun": {
        "The farm will employ anyone if the harvest is early.": ("the harvest is early", "The farm will employ anyone"),
        "I won't invite anybody if the flat is a mess.": ("the flat is a mess", "I won't invite anybody"),
        "She asked everyone if the bus had gone.": None,
    },
    "an inverted condition": {
        "Had Ines packed a map, we would have found the hut.": ("Ines packed a map", "we would have found the hut"),
        "Should the river rise, the path will close.": ("the river rise", "the path will close"),
        "Should the council sell the library?": None,
    },
    "as": {
        "He whistled as he swept the yard.": None,
        "We ate indoors as the benches were wet.": ("the benches were wet", "We ate indoors"),
    },
    "a passive": {
        "Most scalds are prevented by a simple guard.": ("a simple guard", "Most scalds"),
        "The contractor was blamed for the delays.": ("The contractor", "the delays"),
    },
    "a fragment": {
        "Because of the noise and the parking.": None,
        "Due to mooring fees.": None,
        "In order to finish my apprenticeship.": None,
    },
    "an infinitive": {
        "They paused to listen.": ("listen", "They paused"),
        "We got back to find the gate open.": None,
        "It takes forty minutes to cycle there.": None,
    },
}


def found_and_right(parser, kind):
    """Each sentence's causes and effects, as the parser gives them and as they should be."""
    answers = CONSTRUCTIONS[kind]
    answered = zip(answers, rows_of_each(answers, parser, claims="all"), strict=True)
    found = {text: [(row["cause"], row["effect"]) for row in rows] for text, rows in answered}
    return found, {text: [answer] if answer else [] for text, answer in answers.items()}
