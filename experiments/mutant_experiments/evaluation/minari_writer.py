"""Writing a Minari dataset: its id, and files that appear only when they are complete."""

import contextlib
import io
import os
import re
import tempfile
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from gymnasium import Space
from gymnasium.envs.registration import EnvSpec

from mutant_env.errors import InputError, needs_extra

with needs_extra("data"):
    import h5py  # noqa: F401  Minari would miss it only after the games were played.
    import minari
    from minari.data_collector import EpisodeBuffer
    from minari.dataset.minari_dataset import parse_dataset_id
    from minari.dataset.minari_storage import MinariStorage
    from minari.namespace import create_namespace, list_local_namespaces


def dataset_id(folder: Path) -> str:
    """Return the id of a dataset that is to be written to `folder`.

    Minari takes a dataset's path within its store for the id, and one path that is not a valid id
    makes the listing of the whole store fail. Outside a store, a folder may have any name.

    Raises:
        InputError: The folder is in Minari's store or beside other datasets, and its path there
            is not a valid id.
    """
    name = re.sub(r"[^-\w]", "_", folder.name)
    valid_name = name if _is_id(name) else f"{name}-v0"
    # Minari's own function for this path would create it.
    store = Path(os.environ.get("MINARI_DATASETS_PATH", Path.home() / ".minari/datasets")).resolve()
    if store not in folder.parents:
        neighbours = folder.parent.glob("*/data/metadata.json")
        if not any(_is_id(file.parents[1].name) for file in neighbours):
            return valid_name
        store = folder.parent

    path = folder.relative_to(store)
    # Minari takes any folder that holds a `data` for a dataset, and looks no deeper.
    in_dataset = any((store / parent / "data").exists() for parent in path.parents[:-1])
    if "data" in path.parts or in_dataset or not _is_id(path.as_posix()):
        raise InputError(
            f"Minari could not list the datasets in {store} with one at {path}. A dataset's path "
            "there must be NAME-vNUMBER or NAMESPACE/NAME-vNUMBER, in letters, digits, - and _. "
            f"Write it to {store / valid_name}, for example"
        )
    return path.as_posix()


def _is_id(text: str) -> bool:
    try:
        parse_dataset_id(text)
    except (ValueError, TypeError):  # It raises the second when only the version is missing.
        return False
    return True


class DatasetWriter:
    """Adds episodes to a dataset. `new_dataset` makes one."""

    def __init__(self, storage: MinariStorage) -> None:
        self._storage = storage

    def add(self, episodes: Sequence[dict[str, Any]]) -> None:
        """Write episodes, each given as the fields of Minari's `EpisodeBuffer`.

        An episode's `options` also become its metadata.
        """
        # h5py's clean-up code ignores exceptions, so it would swallow a KeyboardInterrupt.
        # Python raises that only in the main thread.
        with ThreadPoolExecutor(1) as thread:
            thread.submit(self._add, episodes).result()

    def _add(self, episodes: Sequence[dict[str, Any]]) -> None:
        first = self._storage.total_episodes
        with self._errors_deferred():
            self._storage.update_episodes(EpisodeBuffer(**episode) for episode in episodes)
        with self._errors_deferred():
            self._storage.update_episode_metadata(
                (episode["options"] for episode in episodes), range(first, first + len(episodes))
            )

    @contextlib.contextmanager
    def _errors_deferred(self) -> Iterator[None]:
        """Make Minari write through a `_DeferredErrorFile`, which it has no public way to do."""
        path = self._storage._file_path
        with _DeferredErrorFile(path, "r+") as file:
            self._storage._file_path = file
            try:
                yield
            finally:
                self._storage._file_path = path
                if file.error:
                    raise file.error


class _DeferredErrorFile(io.FileIO):
    """A file that keeps its first write error, and from then on discards what it is given.

    HDF5 cannot close a file after a failed write, as on a full disk, and crashes the process when
    it tries (https://github.com/h5py/h5py/issues/914). So it must not see the failure.
    """

    error: OSError | None = None

    def write(self, content: Any, /) -> int:
        remaining = memoryview(content)
        try:
            while remaining and not self.error:
                remaining = remaining[super().write(remaining) :]
        except OSError as error:
            # The traceback would keep a view of memory that HDF5 is about to free.
            self.error = error.with_traceback(None)
        return len(content)

    def truncate(self, size: int | None = None, /) -> int:
        try:
            return super().truncate(size)
        except OSError as error:
            self.error = self.error or error
            return size or 0


@contextlib.contextmanager
def new_dataset(
    folder: Path,
    observation_space: Space[Any],
    action_space: Space[Any],
    env_spec: EnvSpec,
    metadata: dict[str, Any],
) -> Iterator[DatasetWriter]:
    """Yield the writer of a dataset, which appears in `folder` if the block ends without an error.

    Raises:
        InputError: `dataset_id` refuses the folder.
        OSError: A file cannot be written. Nothing of the dataset is left.
    """
    identifier = dataset_id(folder)
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        # The draft is visible, so that a user finds what a killed process has left. It holds no
        # folder called `data`, so Minari does not take it for a dataset.
        with tempfile.TemporaryDirectory(prefix="unfinished-", dir=folder.parent) as drafts:
            draft = Path(drafts, "dataset")
            draft.mkdir()
            storage = MinariStorage.new(draft / "files", observation_space, action_space, env_spec)
            storage.update_metadata(
                {"dataset_id": identifier, "minari_version": minari.__version__, **metadata}
            )
            yield DatasetWriter(storage)
            for path in storage.data_path.iterdir():
                with path.open("r+b") as file:
                    os.fsync(file.fileno())
            namespace = parse_dataset_id(identifier)[0]
            if namespace and namespace not in list_local_namespaces():
                create_namespace(namespace)
            storage.data_path.rename(draft / "data")
            draft.rename(folder)
    except OSError as error:
        if error.errno:
            error.filename = str(folder)  # A failed write names no file, or else the draft.
        raise


def open_dataset(folder: Path) -> minari.MinariDataset:
    """Open the dataset that `new_dataset` wrote to `folder`."""
    return minari.MinariDataset(folder / "data")
