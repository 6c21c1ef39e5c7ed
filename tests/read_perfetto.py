"""Reads traces with Perfetto's own schema, and prints each as a line of JSON.

The `perfetto` package has no trace processor, which it would download. So this pairs beginnings
and ends as that does: in the order of time, with a stack for each track.
"""

import json
import sys
from pathlib import Path

from perfetto.protos.perfetto.trace.perfetto_trace_pb2 import Trace, TrackEvent


def arguments(annotations, prefix: str = "") -> dict:
    found = {}
    for entry in annotations:
        if field := entry.WhichOneof("value"):
            found[prefix + entry.name] = getattr(entry, field)
        found |= arguments(entry.dict_entries, f"{prefix}{entry.name}.")
    return found


def parse(path: str) -> Trace:
    trace = Trace.FromString(Path(path).read_bytes())
    size = trace.ByteSize()
    trace.DiscardUnknownFields()
    assert trace.ByteSize() == size, "a field is not in the schema"
    return trace


def read(path: str) -> dict:
    tracks, counters, stacks, events, slices = {}, {}, {}, [], []
    for packet in parse(path).packet:
        assert packet.trusted_packet_sequence_id
        if packet.HasField("track_descriptor"):
            track = packet.track_descriptor
            assert track.uuid not in tracks
            above = tracks[track.parent_uuid] + "/" if track.parent_uuid else ""
            tracks[track.uuid] = above + track.name
            (counters if track.HasField("counter") else stacks)[track.uuid] = []
        else:
            assert (
                packet.HasField("timestamp") and packet.track_event.track_uuid in tracks
            )
            events.append((packet.timestamp, packet.track_event))
    for time, event in sorted(events, key=lambda pair: pair[0]):
        if event.type == TrackEvent.TYPE_COUNTER:
            value = getattr(event, event.WhichOneof("counter_value_field"))
            counters[event.track_uuid].append(value)
            continue
        stack, given = stacks[event.track_uuid], arguments(event.debug_annotations)
        if event.type == TrackEvent.TYPE_SLICE_END:
            ended = stack.pop()
            ended["until_ns"] = time
            ended["args"] |= given
            continue
        source = event.source_location
        slices.append(
            {
                "track": tracks[event.track_uuid],
                "kind": event.categories[0],
                "name": event.name,
                "time_ns": time,
                "depth": len(stack),
                "args": given,
                "file": source.file_name,
                "line": source.line_number,
            }
        )
        if event.type == TrackEvent.TYPE_SLICE_BEGIN:
            stack.append(slices[-1])
    assert not any(stacks.values()), "a slice is left open"
    values = {tracks[uuid]: values for uuid, values in counters.items()}
    return {"tracks": list(tracks.values()), "slices": slices, "counters": values}


if __name__ == "__main__":
    for argument in sys.argv[1:]:
        print(json.dumps(read(argument)))
