#include "read/lanes.h"

#include "base/thread.h"

#define BATCH_SIZE (256 * PD_KIB)
#define CHUNK_SIZE (128 * PD_KIB)
#define LEAST_WORTH_A_LANE (8 * PD_KIB) /* of compressed bytes */
#define WIDEST_SHARED_WINDOW (8 * PD_MIB)

enum {
    MAX_LANES = 8,
    BATCHES_PER_LANE = 4,
    CHUNKS = 16,        /* enough for a whole 1 MiB frame of our own writer */
    TURNS_PER_REST = 6, /* the reader also checks every frame, so it decodes fewer */
    MAX_PIECES = 256,
    MAX_RESULTS = 64
};

/* The bytes of consecutive compressed records. */
struct batch {
    struct lane *lane; /* NULL: the reader decodes it */
    size_t count;
    struct piece {
        uint64_t offset;
        size_t end;
    } pieces[MAX_PIECES];
    uint8_t bytes[BATCH_SIZE];
};

struct chunk {
    size_t count, used;
    struct pd_decoded results[MAX_RESULTS];
    uint8_t bytes[CHUNK_SIZE];
};

struct lane {
    struct pd_lanes *all;
    pthread_t thread;
    pthread_cond_t wake;
    struct pd_decoder decoder;
    uint64_t next_batch;
    size_t filled, emptied;
    struct chunk *ready[CHUNKS]; /* a ring, from `emptied` to `filled` */
    struct chunk *spare[CHUNKS]; /* a stack, so that the one still in the cache is used again */
    size_t spare_count;
    struct chunk chunks[CHUNKS];
};

struct pd_lanes {
    const struct pd_outer *outer;
    struct pd_budget *budget;
    pthread_mutex_t lock; /* for `queued`, `finished`, `stopping`, and the lanes' counts */
    pthread_cond_t chunk_ready;
    bool stopping;
    const struct lane *awaited;
    struct lane *lanes[MAX_LANES];
    size_t lane_count, lanes_wanted;

    struct batch *batches;
    size_t batch_count;
    uint64_t queued, finished;

    /* The scout. */
    struct pd_source ahead;
    bool scouting;
    struct pd_frames frames;
    size_t lane_index, lane_load, readers_turns;

    /* The reader. */
    struct pd_decoder *decoder;
    uint8_t *buffer;
    size_t capacity;
    size_t piece_index;
    struct lane *reading; /* whose oldest chunk it is using */
    size_t result_index;
};

static struct batch *batch_at(const struct pd_lanes *all, uint64_t number)
{
    return &all->batches[number % all->batch_count];
}

/* Wait for the lane's next batch; NULL when it is time to stop. */
static const struct batch *await_batch(struct lane *lane)
{
    struct pd_lanes *all = lane->all;
    const struct batch *batch = NULL;
    pthread_mutex_lock(&all->lock);
    while (!all->stopping && !batch) {
        if (lane->next_batch < all->finished)
            lane->next_batch = all->finished;
        if (lane->next_batch == all->queued)
            pthread_cond_wait(&lane->wake, &all->lock);
        else if (batch_at(all, lane->next_batch++)->lane == lane)
            batch = batch_at(all, lane->next_batch - 1);
    }
    pthread_mutex_unlock(&all->lock);
    return batch;
}

static struct chunk *await_chunk(struct lane *lane)
{
    struct pd_lanes *all = lane->all;
    pthread_mutex_lock(&all->lock);
    while (!all->stopping && lane->spare_count == 0)
        pthread_cond_wait(&lane->wake, &all->lock);
    struct chunk *chunk = all->stopping ? NULL : lane->spare[--lane->spare_count];
    pthread_mutex_unlock(&all->lock);
    if (chunk)
        chunk->count = chunk->used = 0;
    return chunk;
}

/* Waking the reader costs about as much as decoding a chunk, so it is put off while it can be. */
static void publish_chunk(struct lane *lane, struct chunk *chunk, bool is_last)
{
    pthread_mutex_lock(&lane->all->lock);
    lane->ready[lane->filled % CHUNKS] = chunk;
    lane->filled++;
    bool wake = lane->all->awaited == lane && (is_last || lane->spare_count < CHUNKS / 4);
    pthread_mutex_unlock(&lane->all->lock);
    if (wake)
        pthread_cond_signal(&lane->all->chunk_ready);
}

static bool decode_batch(struct lane *lane, const struct batch *batch)
{
    const size_t count = batch->count; /* the batch is reused once its last result is out */
    struct chunk *chunk = NULL;
    size_t start = 0;
    for (size_t i = 0; i < count; i++) {
        pd_decoder_feed(&lane->decoder, batch->bytes + start, batch->pieces[i].end - start);
        start = batch->pieces[i].end;
        struct pd_decoded result;
        do {
            if (!chunk && !(chunk = await_chunk(lane)))
                return false;
            result =
                pd_decode(&lane->decoder, chunk->bytes + chunk->used, CHUNK_SIZE - chunk->used);
            chunk->results[chunk->count++] = result;
            chunk->used += result.size;
            bool is_last = result.failed || (result.input_done && i + 1 == count);
            if (is_last || chunk->used == CHUNK_SIZE || chunk->count == MAX_RESULTS) {
                publish_chunk(lane, chunk, is_last);
                chunk = NULL;
            }
            if (result.failed)
                return false;
        } while (!result.input_done);
    }
    return true;
}

static void *run_lane(void *argument)
{
    struct lane *lane = argument;
    for (const struct batch *batch; (batch = await_batch(lane)) && decode_batch(lane, batch);)
        continue;
    return NULL;
}

static bool add_lane(struct pd_lanes *all)
{
    struct pd_shortage shortage;
    struct lane *lane = pd_budget_resize(all->budget, NULL, sizeof *lane, &shortage);
    if (!lane)
        return false;
    memset(lane, 0, offsetof(struct lane, chunks));
    lane->all = all;
    for (; lane->spare_count < CHUNKS; lane->spare_count++)
        lane->spare[lane->spare_count] = &lane->chunks[lane->spare_count];
    lane->wake = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
    lane->decoder =
        (struct pd_decoder){.budget = all->budget, .max_window = all->decoder->max_window};
    /* Only the stream's very first bytes can lack a frame header for want of an earlier file. */
    lane->decoder.frames.started = all->lane_count > 0 || all->decoder->frames.started;
    if (!pd_thread_start(&lane->thread, run_lane, lane)) {
        pd_free(all->budget, lane);
        return false;
    }
    all->lanes[all->lane_count++] = lane;
    return true;
}

struct pd_lanes *pd_lanes_start(const struct pd_outer *outer, uint32_t threads,
                                struct pd_decoder *decoder, uint8_t *buffer, size_t capacity)
{
    struct pd_budget *budget = outer->source->budget;
    struct pd_shortage shortage;
    size_t lane_cost =
        sizeof(struct lane) + BATCHES_PER_LANE * sizeof(struct batch) + WIDEST_SHARED_WINDOW;
    size_t wanted =
        pd_at_most(pd_at_most(MAX_LANES, threads), pd_budget_for_threads(budget) / lane_cost);
    struct pd_lanes *all =
        wanted > (buffer != NULL) ? pd_budget_resize(budget, NULL, sizeof *all, &shortage) : NULL;
    if (!all)
        return NULL;
    *all = (struct pd_lanes){.outer = outer,
                             .budget = budget,
                             .decoder = decoder,
                             .buffer = buffer,
                             .capacity = capacity,
                             .lock = PTHREAD_MUTEX_INITIALIZER,
                             .chunk_ready = PTHREAD_COND_INITIALIZER,
                             .lanes_wanted = wanted - (buffer != NULL),
                             .batch_count = wanted * BATCHES_PER_LANE,
                             .ahead = pd_source_fork(outer->source)};
    all->batches =
        pd_budget_resize(budget, NULL, all->batch_count * sizeof(struct batch), &shortage);
    if (all->batches && add_lane(all))
        return all;
    pd_lanes_stop(all);
    return NULL;
}

/* The next compressed record that can be found without judgement. Anything unusual ends the
 * scouting until the reader has dealt with it. */
static bool scout(struct pd_lanes *all, perfdata_record *record, struct pd_packed *packed)
{
    const struct pd_context *context = all->outer->context;
    struct pd_source *ahead = &all->ahead;
    const uint8_t *bytes;
    while (all->scouting &&
           pd_source_peek(ahead, PD_RECORD_HEADER_SIZE, &bytes) >= PD_RECORD_HEADER_SIZE) {
        pd_record_at(record, bytes, context);
        if (record->size < PD_RECORD_HEADER_SIZE || record->type > UINT8_MAX ||
            record->type == PERFDATA_RECORD_HEADER_TRACING_DATA ||
            record->type == PERFDATA_RECORD_AUXTRACE ||
            record->size > all->outer->container.data_end - ahead->position ||
            pd_source_peek(ahead, record->size, &record->bytes) < record->size)
            break;
        if (pd_is_carrier(record->type)) {
            all->scouting = pd_regular_packed(record, context->big_endian, packed);
            return all->scouting;
        }
        ahead->position += record->size;
    }
    all->scouting = false;
    return false;
}

static size_t batch_size(const struct batch *batch)
{
    return batch->count ? batch->pieces[batch->count - 1].end : 0;
}

static void add_piece(struct pd_lanes *all, struct batch *batch, uint64_t offset,
                      const struct pd_packed *packed)
{
    size_t start = batch_size(batch);
    if (batch->lane)
        memcpy(batch->bytes + start, packed->bytes, packed->size);
    batch->pieces[batch->count++] = (struct piece){offset, start + packed->size};
    all->lane_load += packed->size;
    for (size_t at = 0; at < packed->size && !all->frames.fault;)
        at += pd_frames_take(&all->frames, packed->bytes + at, packed->size - at).taken;
}

static bool may_change_lane(const struct pd_lanes *all)
{
    return pd_between_frames(&all->frames) && all->lane_load >= LEAST_WORTH_A_LANE &&
           all->frames.window <= WIDEST_SHARED_WINDOW;
}

static struct lane *choose_lane(struct pd_lanes *all)
{
    if (may_change_lane(all)) {
        if (all->lane_count < all->lanes_wanted && !add_lane(all))
            all->lanes_wanted = all->lane_count;
        all->lane_index = (all->lane_index + 1) % (all->lane_count + (all->buffer != NULL));
        if (all->lane_index == all->lane_count && ++all->readers_turns % TURNS_PER_REST == 0)
            all->lane_index = 0;
        all->lane_load = 0;
    }
    return all->lane_index < all->lane_count ? all->lanes[all->lane_index] : NULL;
}

static void queue_batch(struct pd_lanes *all, uint64_t offset, const struct pd_packed *first)
{
    struct batch *batch = batch_at(all, all->queued);
    struct lane *lane = choose_lane(all);
    perfdata_record record;
    struct pd_packed packed;
    batch->lane = lane;
    batch->count = 0;
    add_piece(all, batch, offset, first);
    while (batch->count < MAX_PIECES && !may_change_lane(all) && scout(all, &record, &packed) &&
           packed.size <= BATCH_SIZE - batch_size(batch)) {
        add_piece(all, batch, all->ahead.position, &packed);
        all->ahead.position += record.size;
    }
    pthread_mutex_lock(&all->lock);
    all->queued++;
    pthread_mutex_unlock(&all->lock);
    if (lane)
        pthread_cond_signal(&lane->wake);
}

bool pd_lanes_feed(struct pd_lanes *all, uint64_t offset, const struct pd_packed *packed)
{
    perfdata_record record;
    struct pd_packed next;
    if (all->finished == all->queued) {
        all->ahead.position = all->outer->source->position;
        all->scouting = !packed->cut && !packed->irregular;
        queue_batch(all, offset, packed);
    }
    while (all->queued - all->finished < all->batch_count && scout(all, &record, &next)) {
        all->ahead.position += record.size;
        queue_batch(all, all->ahead.position - record.size, &next);
    }
    const struct batch *batch = batch_at(all, all->finished);
    if (!batch->lane)
        pd_decoder_feed(all->decoder, packed->bytes, packed->size);
    return batch->pieces[all->piece_index].offset == offset;
}

static struct chunk *oldest_chunk(struct lane *lane)
{
    return lane->ready[lane->emptied % CHUNKS];
}

static void return_used_chunk(struct pd_lanes *all, const struct lane *next)
{
    struct lane *lane = all->reading;
    if (!lane || all->result_index < oldest_chunk(lane)->count)
        return;
    pthread_mutex_lock(&all->lock);
    lane->spare[lane->spare_count++] = oldest_chunk(lane);
    lane->emptied++;
    bool wake = lane->spare_count >= CHUNKS / 2 || lane->filled == lane->emptied || lane != next;
    pthread_mutex_unlock(&all->lock);
    if (wake)
        pthread_cond_signal(&lane->wake);
    all->reading = NULL;
}

static struct pd_decoded take_result(struct pd_lanes *all, struct lane *lane)
{
    if (!all->reading) {
        pthread_mutex_lock(&all->lock);
        all->awaited = lane;
        while (lane->filled == lane->emptied)
            pthread_cond_wait(&all->chunk_ready, &all->lock);
        all->awaited = NULL;
        pthread_mutex_unlock(&all->lock);
        all->reading = lane;
        all->result_index = 0;
    }
    return oldest_chunk(lane)->results[all->result_index++];
}

struct pd_decoded pd_lanes_decode(struct pd_lanes *all)
{
    const struct batch *batch = batch_at(all, all->finished);
    return_used_chunk(all, batch->lane);
    struct pd_decoded result = batch->lane ? take_result(all, batch->lane)
                                           : pd_decode(all->decoder, all->buffer, all->capacity);
    if (result.input_done && ++all->piece_index == batch->count) {
        all->piece_index = 0;
        pthread_mutex_lock(&all->lock);
        all->finished++;
        pthread_mutex_unlock(&all->lock);
    }
    return result;
}

const char *pd_lanes_stop(struct pd_lanes *all)
{
    const char *complaint = NULL;
    pthread_mutex_lock(&all->lock);
    all->stopping = true;
    pthread_mutex_unlock(&all->lock);
    for (size_t i = 0; i < all->lane_count; i++) {
        struct lane *lane = all->lanes[i];
        pthread_cond_signal(&lane->wake);
        pthread_join(lane->thread, NULL);
        pthread_cond_destroy(&lane->wake);
        const char *failure = pd_decoder_reset(&lane->decoder);
        complaint = complaint ? complaint : failure;
        pd_free(all->budget, lane);
    }
    pthread_cond_destroy(&all->chunk_ready);
    pthread_mutex_destroy(&all->lock);
    pd_source_close(&all->ahead);
    pd_free(all->budget, all->batches);
    pd_free(all->budget, all);
    return complaint;
}
