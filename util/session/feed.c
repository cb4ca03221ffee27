// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/session/feed.h"

#include <pthread.h>

/* A live source fills one at each look, so these also ride out a consumer that stalls. */
#define BATCHES 16
/* It uses only this much of each, since it may be running in an initramfs. */
#define LIVE_BATCH_RECORDS 512
#define SPARES 32
/* Rounds promise too much now and then, so each is believed only this much later. */
#define ORDER_LAG (4 * MIB)
/* What may wait to be ordered, beyond three times the bytes taken from the file. */
#define ORDER_MEMORY (256 * MIB)
/* After this much a batch goes, full or not, so that progress shows and chunks are freed. */
#define BATCH_BYTES (512 * KIB)

struct feed {
	struct source *source;
	pthread_t thread;
	pthread_mutex_t lock;
	pthread_cond_t changed;
	size_t head; /* the batch that the consumer has, or gets next */
	size_t tail; /* the one being filled */
	bool lent;
	bool stopping;
	int status; /* 1 until the last batch is ready */
	struct error err;
	struct batch batches[BATCHES];

	/* The thread's own. */
	struct order order;
	VEC(struct chunk *) spare;
	u64 due; /* of the batch, by the order's `added` */
};

static void chunk__delete(struct chunk *chunk)
{
	chunk__exit(chunk);
	free(chunk);
}

static struct batch *filling(struct feed *feed)
{
	return &feed->batches[feed->tail % BATCHES];
}

static void on_spent(void *feed, struct chunk *chunk)
{
	vec__push(&filling(feed)->spent, chunk);
}

static void recycle(struct feed *feed, struct batch *batch)
{
	vec__for_each(chunk, &batch->spent) {
		if (feed->spare.nr < SPARES)
			vec__push(&feed->spare, *chunk);
		else
			chunk__delete(*chunk);
	}
	batch->spent.nr = batch->nr = 0;
}

/* Passes the batch on, and waits for room for another. False when told to stop. */
static bool hand_over(struct feed *feed)
{
	const struct batch *last = filling(feed);
	bool stopping;

	pthread_mutex_lock(&feed->lock);
	feed->tail++;
	pthread_cond_signal(&feed->changed);
	while (!feed->stopping && feed->tail - feed->head == BATCHES)
		pthread_cond_wait(&feed->changed, &feed->lock);
	stopping = feed->stopping;
	pthread_mutex_unlock(&feed->lock);
	recycle(feed, filling(feed));
	filling(feed)->settled = last->settled;
	filling(feed)->taken = last->taken;
	feed->due = feed->order.added + BATCH_BYTES;
	return !stopping;
}

/* Takes every record that may go. False when told to stop. */
static bool fill(struct feed *feed)
{
	size_t room = feed->source->is_live ? LIVE_BATCH_RECORDS : BATCH_RECORDS;
	do {
		struct batch *batch = filling(feed);

		batch->nr +=
			order__take(&feed->order, batch->records + batch->nr, room - batch->nr);
		if (batch->nr < room)
			return true;
	} while (hand_over(feed));
	return false;
}

static bool take_chunk(struct feed *feed, struct chunk *chunk)
{
	struct order *order = &feed->order;
	bool caught_up = chunk->caught_up;
	u64 taken = filling(feed)->taken = chunk->taken;

	order__add(order, chunk);
	if (order->held > ORDER_MEMORY + 3 * taken)
		order__relieve(order);
	if (!fill(feed))
		return false;
	filling(feed)->settled = order->limit;
	return (!caught_up && order->added < feed->due) || hand_over(feed);
}

static void *read_ahead(void *arg)
{
	struct feed *feed = arg;
	int status;

	for (;;) {
		struct chunk *chunk = feed->spare.nr ? feed->spare.at[--feed->spare.nr]
						     : xcalloc(1, sizeof(*chunk));

		chunk__reset(chunk);
		status = feed->source->read(feed->source, chunk, &feed->err);
		if (status <= 0) {
			chunk__delete(chunk);
			break;
		}
		if (!take_chunk(feed, chunk))
			return NULL;
	}
	if (!status)
		order__flush(&feed->order);
	if (!fill(feed))
		return NULL;
	pthread_mutex_lock(&feed->lock);
	feed->tail++;
	feed->status = status;
	pthread_cond_signal(&feed->changed);
	pthread_mutex_unlock(&feed->lock);
	return NULL;
}

struct feed *feed__new(struct source *source)
{
	struct feed *feed = xcalloc(1, sizeof(*feed));

	feed->source = source;
	feed->status = 1;
	feed->order = (struct order){ .lag = ORDER_LAG, .release = on_spent, .ctx = feed };
	pthread_mutex_init(&feed->lock, NULL);
	pthread_cond_init(&feed->changed, NULL);
	return must_have(pthread_create(&feed->thread, NULL, read_ahead, feed) ? NULL : feed);
}

void feed__delete(struct feed *feed)
{
	pthread_mutex_lock(&feed->lock);
	feed->stopping = true;
	pthread_cond_signal(&feed->changed);
	pthread_mutex_unlock(&feed->lock);
	pthread_join(feed->thread, NULL);
	order__exit(&feed->order);
	for (struct batch *batch = feed->batches; batch < feed->batches + BATCHES; batch++) {
		recycle(feed, batch);
		vec__exit(&batch->spent);
	}
	vec__for_each(chunk, &feed->spare)
		chunk__delete(*chunk);
	vec__exit(&feed->spare);
	pthread_cond_destroy(&feed->changed);
	pthread_mutex_destroy(&feed->lock);
	free(feed);
}

int feed__next(struct feed *feed, const struct batch **batch, struct error *err)
{
	int status;

	pthread_mutex_lock(&feed->lock);
	feed->head += feed->lent;
	/* Waking the reader for every batch would cost more than filling it. */
	if (feed->tail - feed->head <= BATCHES / 2)
		pthread_cond_signal(&feed->changed);
	while (feed->head == feed->tail && feed->status > 0)
		pthread_cond_wait(&feed->changed, &feed->lock);
	feed->lent = feed->head != feed->tail;
	status = feed->lent ? 1 : feed->status;
	*batch = &feed->batches[feed->head % BATCHES];
	if (status < 0)
		*err = feed->err;
	pthread_mutex_unlock(&feed->lock);
	return status;
}
