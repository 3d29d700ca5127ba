"""Sound files whose profile is wrong, and the nearest ones whose profile is right."""

from dataclasses import replace
from typing import Any, Iterator

from builder import tracing
from builder.cases import Case, Invalid, Valid
from builder.containers import File, Pipe
from builder.events import CONTEXT_USER, EVENT, FLAGS, RUN, USER
from builder.features import F
from builder.fields import ORDERS, Data, pack, u64
from builder.producer import (APP, CODE, CONTEXT_KERNEL, KERNEL, PERIOD, SIZE, START, TEXT,
                              Producer, deferring)
from builder.records import ROUND, Record, Type, odd, tracing_data

IP = CODE + 0x3000
EXCLUDE_KERNEL, PRECISE_IP, EXCLUDE_HOST = 1 << 5, 1 << 15, 1 << 19


def _one(group: str = "app", **values: Any) -> Producer:
    """A single sample, which is where the finding is."""
    return Producer([group], 1).set("sample", **values).mark("sample")


def _case(name: str, about: str, producer: Producer) -> Case:
    return Valid(f"PROFILE-{name}", about, producer.file())


def modes() -> Iterator[Case]:
    yield _case("MODE--none", "A sample with CPU mode 0.", _one(misc=0))
    yield _case("MODE--kernel", "Kernel mode at a user address.", _one(misc=KERNEL))
    yield _case("MODE--user", "User mode at a kernel address.", _one("kernel", misc=USER))
    yield _case("MODE--ok-hypervisor", "Mode 3 outside every mapping.", _one(misc=3, ip=0x100))
    yield _case("GUEST--user", "A guest's sample.", _one(misc=5))
    yield _case("GUEST--ok-asked-for", "A guest's sample, of an event that excludes the host.",
                _one(misc=5).attrs(flags=FLAGS | EXCLUDE_HOST))


def mappings() -> Iterator[Case]:
    def at(ip: int, group: str = "app") -> Producer:
        marker = CONTEXT_USER if group == "app" else CONTEXT_KERNEL
        return _one(group, ip=ip, chain=[marker, ip])

    yield _case("UNMAPPED--past-end", "A sample just after its mapping.", at(CODE + SIZE))
    yield _case("UNMAPPED--ok-last-byte", "A sample at a mapping's last byte.", at(CODE + SIZE - 1))
    yield _case("UNMAPPED--late", "An MMAP that is stored first, but has a later time.",
                _one().set("mmap app", time=START + 10_000_001))
    yield _case("UNMAPPED--ok-stored-last", "An MMAP that is stored last, but has an earlier time.",
                _one().store(lambda step: step.type == Type.MMAP2))
    yield _case("UNMAPPED--no-fork", "A child without a FORK.",
                _one("child").copy("fork child", type=Type.COMM, name="app").drop("fork child"))
    yield Valid("PROFILE-UNMAPPED--big", "A process without mappings, in big-endian order.",
                _one().drop("mmap user").file("big"))
    for order in ORDERS:
        yield Valid(f"PROFILE-UNMAPPED--ok-whole-{order}",
                    "Threads, a fork, an exec, generated code, the kernel and a module.",
                    Producer(each=1).file(order))
    yield _case("KERNEL-MAP--none", "A kernel sample without the kernel's map.",
                _one("kernel").drop("mmap kernel"))
    yield _case("KERNEL-MAP--pgoff", "The kernel's pgoff is an offset in its file.",
                _one("kernel").set("mmap kernel", pgoff=0x200000))
    yield _case("KERNEL-MAP--ok-zeros", "A kernel's map of zeros, which covers all addresses.",
                at(TEXT, "kernel").set("mmap kernel", addr=0, len=0, pgoff=0))
    yield _case("FILE-NAME--empty", "Generated code with no name.",
                _one("jit").set("mmap jit", name=""))
    yield _case("FILE-NAME--ok-unused", "A mapping with no name, and no samples.",
                _one().set("mmap jit", name=""))
    yield _case("MAPPING--pages", "pgoff counts pages.", _one().set("mmap app", pgoff=2))
    yield _case("MAPPING--data", "Generated code that is not executable.",
                _one("jit").set("mmap jit", prot=3))
    yield _case("MAPPING--ok-one-function", "One function, as `perf inject --jit` maps it.",
                _one().set("mmap app", addr=IP, len=0x90, pgoff=0x80))


def threads() -> Iterator[Case]:
    yield _case("THREAD-NAME--none", "Only the leader has a name.",
                _one("worker").drop("side worker"))
    yield _case("THREAD-NAME--ok-inherited", "A thread has its name through a FORK.",
                _one("worker").drop("comm worker"))
    yield _case("EXITED--user", "User code after the thread's EXIT.", _one(time=START + 33_000_000))
    yield _case("EXITED--ok-kernel", "Kernel code after the thread's EXIT.",
                _one("kernel", time=START + 33_000_000))


def clocks_and_ids() -> Iterator[Case]:
    def scaled() -> Producer:
        return _one().drop("exit").set("side", time=lambda step: step.time // 1000)

    yield _case("CLOCK--microseconds", "Side records count microseconds.", scaled())
    yield _case("CLOCK--ok-stored-first", "Side records are far earlier, and stored first.",
                scaled().store(lambda step: step.time))
    yield _case("ID-ZERO--two-events", "A sample with id 0, and two events.", _one(id=0))
    alone = _one(id=0)
    alone.events = alone.events[:1]
    yield _case("ID-ZERO--ok-one-event", "A sample with id 0, and one event.", alone)


def wild_times() -> Iterator[Case]:
    wild, later = u64(1_700_000_000 * 10**9), [ROUND, EVENT.sample(4), ROUND, EVENT.sample(5)]
    yield Valid("ROUND-ORDER--wild-sample", "One sample has the time of day, and is to blame.",
                File([*RUN[:3], odd(EVENT.sample(time=wild)), *RUN[3:5], *later]))
    yield Valid("ROUND-ORDER--wild-first", "The first record has the time of day, and is to blame.",
                File([odd(EVENT.comm(time=wild)), *RUN[1:5], *later]))
    falling = [odd(EVENT.sample(time=wild)), EVENT.sample(time=u64(1_699_999_999 * 10**9))]
    yield Valid("ROUND-ORDER--wild-first-sample", "It is a sample, and the next is a second older.",
                File([*falling, *later]))
    yield Valid("ROUND-ORDER--wild-early", "One sample is far behind all others, and is to blame.",
                File([EVENT.comm(time=wild), EVENT.sample(time=wild), ROUND, ROUND,
                      odd(EVENT.sample(5))]))


def chains() -> Iterator[Case]:
    yield _case("CHAIN-MARKER--missing", "Kernel frames without a marker.",
                _one("kernel", chain=lambda step: step.chain[1:]))
    yield _case("CHAIN-MARKER--32-bits", "A marker cut to 32 bits.", _one(chain=[2**32 - 512, IP]))
    yield _case("CHAIN-MARKER--unknown", "A guest's marker.", _one(chain=[-2560, IP]))
    yield _case("CHAIN-MARKER--ok-user", "User frames without a marker.", _one(chain=[IP]))
    yield _case("CHAIN-END--minus-1", "A chain that ends with -1.", _one(chain=[IP, -1]))
    yield _case("CHAIN-END--ok-minus-4096", "A chain that ends with the highest address.",
                _one(chain=[IP, -4096]))
    yield _case("CHAIN-START--reversed", "The caller comes first.", _one(chain=[CODE, IP]))
    yield _case("CHAIN-START--ok-precise", "A precise ip, with a chain from a later instruction.",
                _one(chain=[IP + 4, CODE]).attrs(flags=FLAGS | PRECISE_IP))
    yield _case("CHAIN-DEFERRED--never", "A cookie that nothing answers.",
                deferring(_one()).drop("copy"))
    yield Valid("PROFILE-CHAIN-DEFERRED--ok-answered", "A cookie, and its frames.",
                deferring(_one()).set("copy", marked=False).file(), at=None,
                also=["NEEDS-RECORD-TYPE"])


def weights() -> Iterator[Case]:
    yield _case("PERIOD--0", "A period of 0.", _one(period=0))
    yield _case("PERIOD--ok-1", "A period of 1.", _one(period=1))
    yield _case("PERIOD--counter", "A counter that has not grown.",
                _one().reading_counters().set("sample", counter=0))
    yield _case("PERIOD-HUGE--one", "One period of 2^48 among sound ones.",
                Producer(["app"]).set("sample", slice(1), period=2**48).mark("sample"))
    yield _case("PERIOD-HUGE--ok-below", "A period just below 2^48.", _one(period=2**48 - 1))
    yield _case("PERIOD-HUGE--counter", "A counter that falls.",
                Producer(["app"], 3).reading_counters().mark("sample", 2)
                .set("sample", slice(2, 3), counter=PERIOD - 1))
    yield Valid("PROFILE-EMPTY--side-records", "No samples.", Producer([]).file(), at=None)
    yield _case("EMPTY--ok-one", "One sample.", _one())


def strays() -> Iterator[Case]:
    def some(bent: int, total: int) -> Producer:
        return Producer(["app"], total).set("sample", slice(bent), tid=APP + 7).mark("sample")

    yield _case("STRAY--4-of-8", "Half of the samples are nameless, but fewer than 5.", some(4, 8))
    yield _case("THREAD-NAME--4-of-7", "More than half of the samples are nameless.", some(4, 7))
    yield _case("STRAY--5-of-100", "One sample in 20 is nameless.", some(5, 100))
    yield _case("THREAD-NAME--5-of-99", "More than one sample in 20 is nameless.", some(5, 99))
    yield _case("STRAY--skid", "A kernel sample of an event that excludes the kernel.",
                _one("kernel").drop("mmap kernel").attrs(flags=FLAGS | EXCLUDE_KERNEL))
    yield _case("STRAY--ok-none", "No sample is nameless.", some(0, 8))


def gates() -> Iterator[Case]:
    losing = File([*RUN, EVENT.record(Type.LOST, u64(11, 1))])
    yield Invalid("GATE-SAMPLES--one-short", "Three samples, where four are required.", File(),
                  at=None, options=["--min-samples", "4"])
    yield Valid("GATE-SAMPLES--ok-enough", "Three samples, where three are required.", File(),
                options=["--min-samples", "3"])
    yield Invalid("GATE-LOST--above", "A quarter was lost, which is too much.", losing, at=None,
                  options=["--max-lost", "24.9"])
    yield Valid("GATE-LOST--ok-at-bound", "A quarter was lost, which is allowed.", losing,
                options=["--max-lost", "25"])


def _traced(content: Data, records: list[Record]) -> File:
    return File(records, [tracing.TRACEPOINT], {F.TRACING_DATA: content})


def tracepoints() -> Iterator[Case]:
    text, sound = tracing.format_text(), tracing.run()
    content = tracing.tracing(text)

    def with_raw(raw: Data) -> File:
        *scene, sample = tracing.run(raw)
        return _traced(content, [*scene, odd(sample)])

    for order in ORDERS:
        yield Valid(f"PROFILE-TRACEPOINT-RAW--ok-{order}", "A field of every kind.",
                    replace(_traced(tracing.tracing(text, order=order), sound), order=order))
    yield Valid("PROFILE-TRACEPOINT-RAW--short", "A RAW that ends before its fields do.",
                with_raw(pack(tracing.raw(), "little")[:44]))
    yield Valid("PROFILE-TRACEPOINT-RAW--data-loc", "A string that ends a byte after the RAW.",
                with_raw(tracing.raw(path_size=11)))
    yield Valid("PROFILE-TRACEPOINT-RAW--type", "The RAW of another tracepoint.",
                with_raw(tracing.raw(common_type=tracing.ID + 1)))
    yield Valid("PROFILE-TRACEPOINT-FORMAT--other-id", "The only format has another ID.",
                _traced(tracing.tracing(tracing.format_text(number=1)), sound), at="attr 0")
    yield Valid("PROFILE-TRACEPOINT-FORMAT--ok-pipe", "The format comes in a pipe's payload.",
                Pipe([tracing_data(content), *sound], [tracing.tracepoint(136)]))
    yield Valid("PROFILE-TRACING-DATA--cut", "Version 0.6 without its saved commands.",
                _traced(content[:-1], sound), at="feature 1")
    yield Valid("PROFILE-TRACING-DATA--no-id", "A second format, which has no ID.",
                _traced(tracing.tracing(text, tracing.format_text(number=None)), sound),
                at="feature 1")
    yield Valid("PROFILE-TRACING-DATA--ok-0.5", "Version 0.5, which has no saved commands.",
                _traced(tracing.tracing(text, version="0.5"), sound))
