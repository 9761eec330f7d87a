"""Writes a dataset as Parquet with a card, which plain `load_dataset` opens, and uploads it."""

import json
import logging
import shutil
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import pyarrow.parquet as pq
from huggingface_hub import DatasetCard, DatasetCardData, HfApi

from ..formats.corpora.schema import DATASET_FORMAT_VERSION, DATASET_RECORD, DATASET_VERSION_KEY
from .builder import Builder, NoRows
from .catalogue import builder_class
from .sources import SOURCES

logger = logging.getLogger(__name__)

TEMPLATE = Path(__file__).with_name("card_template.md")
CARD = "README.md"
_PATH_OPTIONS = ("data", "posteriors", "processor")  # a card gives only the last part of a path

Record = dict[str, Any]


def publish(
    name: str,
    folder: Path,
    configs: Sequence[str] = (),
    options: Mapping[str, Any] | None = None,
    repo_id: str | None = None,
    private: bool = False,
) -> Record:
    """Build a dataset into a folder, and with `repo_id` upload that folder. Returns the record of what it holds.

    Without `configs`, all are built that take the given options. The folder changes only once all are built, and
    it keeps the configurations that were written to it before.
    """
    kind, options = builder_class(name), dict(options or {})
    named, configs = bool(configs), list(dict.fromkeys(configs)) or _default_configs(kind, options)
    record = _read_record(folder, name)
    if repo_id:
        _check_public(kind, [*configs, *record["configurations"]])
    taken = {config: kind.configuration_named(config).options for config in configs}
    stray = {option for option in options if not any(option in known for known in taken.values())}
    builders = [
        kind(config, **{option: value for option, value in options.items() if option in known or option in stray})
        for config, known in taken.items()
    ]
    for builder in builders.copy():
        try:
            builder.download_and_prepare()
        except NoRows as error:  # a part of PDTB may hold the sections of some splits only
            builders.remove(builder)
            if named or not builders:
                raise
            logger.warning("Not built: %s", error)

    folder.absolute().parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder if folder.is_dir() else folder.absolute().parent, prefix=".") as stage:
        built = record["configurations"] | {b.config_name: _write_splits(b, Path(stage)) for b in builders}
        record["configurations"] = {config: built[config] for config in kind.CONFIGURATIONS if config in built}
        Path(stage, DATASET_RECORD).write_text(json.dumps(record, indent=2) + "\n", encoding="utf-8")
        _card(kind, record, repo_id or folder.absolute().name).save(Path(stage, CARD))
        folder.mkdir(exist_ok=True)
        for config in (builder.config_name for builder in builders):
            for stale in (folder / config).glob("*.parquet"):
                stale.unlink()
            (folder / config).mkdir(exist_ok=True)
        for file in [*Path(stage).glob("*/*"), Path(stage, CARD), Path(stage, DATASET_RECORD)]:
            shutil.move(file, folder / file.relative_to(stage))
    if repo_id:
        _upload(folder, record, repo_id, private)
    return record


def _default_configs(kind: type[Builder], options: Mapping[str, Any]) -> list[str]:
    """With a user's data, those that are built from it; otherwise the public ones."""
    own = [name for name, config in kind.CONFIGURATIONS.items() if config.needs in options]
    public = [name for name, config in kind.CONFIGURATIONS.items() if not config.needs]
    return own or public or list(kind.CONFIGURATIONS)


def _check_public(kind: type[Builder], configs: Iterable[str]) -> None:
    for config in configs:
        if reason := kind.configuration_named(config).private:
            raise ValueError(
                f"{kind.NAME} ({config}) may not be uploaded: {reason}. Keep it in a folder of its own, with -o alone."
            )


def _read_record(folder: Path, name: str) -> Record:
    if not (folder / DATASET_RECORD).is_file():
        if folder.exists() and (not folder.is_dir() or any(not p.name.startswith(".") for p in folder.iterdir())):
            raise FileExistsError(f"{folder} already holds something else. Give a new or empty folder.")
        return {"format_version": DATASET_FORMAT_VERSION, "dataset": name, "configurations": {}}
    record = json.loads((folder / DATASET_RECORD).read_bytes())
    if record["format_version"] > DATASET_FORMAT_VERSION:
        raise ValueError(f"{folder} has the newer dataset format {record['format_version']}. Upgrade discre.")
    if record["dataset"] != name:
        raise FileExistsError(f"{folder} already holds the dataset {record['dataset']}. Give another folder.")
    return record


def _write_splits(builder: Builder, folder: Path) -> Record:
    splits = builder.as_dataset()
    (folder / builder.config_name).mkdir()
    for split, dataset in splits.items():
        table = dataset.data.table
        metadata = {**table.schema.metadata, DATASET_VERSION_KEY: str(DATASET_FORMAT_VERSION)}
        path = folder / builder.config_name / f"{split}.parquet"
        pq.write_table(table.replace_schema_metadata(metadata), path, row_group_size=10_000)
    return {
        "description": builder.configuration.description,
        "private": builder.configuration.private,
        "options": {
            option: Path(value).absolute().name if option in _PATH_OPTIONS else value
            for option, value in builder.options.items()
            if value is not None
        },
        "sources": builder.credited_sources(),
        "columns": list(builder.configuration.features),
        "splits": splits.num_rows,
        "notes": builder.notes,
    }


def _data_files(config: str, built: Record) -> dict[str, str]:
    return {split: f"{config}/{split}.parquet" for split in built["splits"]}


def _card(kind: type[Builder], record: Record, location: str) -> DatasetCard:
    configurations = record["configurations"]
    configs = [
        {
            "config_name": config,
            "data_files": [{"split": split, "path": path} for split, path in _data_files(config, built).items()],
        }
        for config, built in configurations.items()
    ]
    configs[0]["default"] = True
    sources = dict.fromkeys(source for built in configurations.values() for source in built["sources"])
    return DatasetCard.from_template(  # type: ignore[return-value]
        DatasetCardData(pretty_name=kind.TITLE, language="en", license=kind.LICENCE, configs=configs),
        template_path=str(TEMPLATE),
        name=kind.NAME,
        title=kind.TITLE,
        location=location,
        configurations=configurations,
        has_relations=any("inserted_connective" in built["columns"] for built in configurations.values()),
        sources=[SOURCES[source] for source in sources],
        credit=kind.CREDIT,
        limits=kind.LIMITS,
        format_version=record["format_version"],
    )


def _upload(folder: Path, record: Record, repo_id: str, private: bool) -> None:
    """One commit, of the dataset's own files and none that a user put beside them."""
    data = [path for item in record["configurations"].items() for path in _data_files(*item).values()]
    api = HfApi()
    try:
        repo_id = api.create_repo(repo_id, repo_type="dataset", private=private, exist_ok=True).repo_id
        api.upload_folder(
            repo_id=repo_id,
            repo_type="dataset",
            folder_path=folder,
            allow_patterns=[CARD, DATASET_RECORD, *data],
            commit_message=f"Upload {record['dataset']}",
        )
    except Exception as error:  # the client raises its HTTP library's own errors as well as the Hub's
        raise OSError(
            f"Could not upload to {repo_id}: {error}\nCheck the id, the network and your token (hf auth login)."
        ) from error
