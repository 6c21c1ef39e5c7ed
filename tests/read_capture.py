"""Reads a capture with the `mcap` package, and prints its messages as JSON lines."""

import json
import sys

from mcap.reader import make_reader


def main(path: str) -> None:
    with open(path, "rb") as file:
        reader = make_reader(file, validate_crcs=True)
        summary = reader.get_summary()
        if summary is None or summary.statistics is None:
            sys.exit("the capture has no index")
        count = summary.statistics.message_count
        print(json.dumps({"profile": reader.get_header().profile, "messages": count}))
        for _, channel, message in reader.iter_messages():
            times = {"log_time": message.log_time, "publish_time": message.publish_time}
            content = {"topic": channel.topic, "data": list(message.data)}
            print(json.dumps({**content, **times}))


if __name__ == "__main__":
    main(sys.argv[1])
