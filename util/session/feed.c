// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/session/feed.h"

#include <pthread.h>

#define AHEAD 16
#define SPARES 32

struct feed {
	struct source *source;
	pthread_t thread;
	pthread_mutex_t lock;
	pthread_cond_t changed;
	struct chunk *ready[AHEAD];
	size_t head, tail;
	VEC(struct chunk *) spare;
	bool stopping;
	int status; /* of the last read */
	struct error err;
};

static void chunk__delete(struct chunk *chunk)
{
	chunk__exit(chunk);
	free(chunk);
}

/* Waits for room, and returns an empty chunk, or NULL when told to stop. */
static struct chunk *take_spare(struct feed *feed)
{
	struct chunk *chunk = NULL;

	pthread_mutex_lock(&feed->lock);
	while (!feed->stopping && feed->tail - feed->head == AHEAD)
		pthread_cond_wait(&feed->changed, &feed->lock);
	if (!feed->stopping)
		chunk = feed->spare.nr ? feed->spare.at[--feed->spare.nr]
				       : xcalloc(1, sizeof(*chunk));
	pthread_mutex_unlock(&feed->lock);
	return chunk;
}

static void *read_ahead(void *arg)
{
	struct feed *feed = arg;
	struct chunk *chunk;
	int status = 1;

	while (status > 0 && (chunk = take_spare(feed))) {
		chunk__reset(chunk);
		status = feed->source->read(feed->source, chunk, &feed->err);
		pthread_mutex_lock(&feed->lock);
		feed->status = status;
		if (status > 0)
			feed->ready[feed->tail++ % AHEAD] = chunk;
		else
			vec__push(&feed->spare, chunk);
		pthread_cond_signal(&feed->changed);
		pthread_mutex_unlock(&feed->lock);
	}
	return NULL;
}

struct feed *feed__new(struct source *source)
{
	struct feed *feed = xcalloc(1, sizeof(*feed));

	feed->source = source;
	feed->status = 1;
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
	while (feed->head != feed->tail)
		chunk__delete(feed->ready[feed->head++ % AHEAD]);
	vec__for_each(chunk, &feed->spare)
		chunk__delete(*chunk);
	vec__exit(&feed->spare);
	pthread_cond_destroy(&feed->changed);
	pthread_mutex_destroy(&feed->lock);
	free(feed);
}

int feed__next(struct feed *feed, struct chunk **chunk, struct error *err)
{
	int status = 1;

	pthread_mutex_lock(&feed->lock);
	while (feed->head == feed->tail && feed->status > 0)
		pthread_cond_wait(&feed->changed, &feed->lock);
	if (feed->head != feed->tail)
		*chunk = feed->ready[feed->head++ % AHEAD];
	else
		status = feed->status;
	if (status < 0)
		*err = feed->err;
	/* Waking the reader for every chunk would cost more than reading it. */
	if (feed->tail - feed->head <= AHEAD / 2)
		pthread_cond_signal(&feed->changed);
	pthread_mutex_unlock(&feed->lock);
	return status;
}

void feed__recycle(struct feed *feed, struct chunk *chunk)
{
	pthread_mutex_lock(&feed->lock);
	if (feed->spare.nr < SPARES)
		vec__push(&feed->spare, steal(chunk));
	pthread_mutex_unlock(&feed->lock);
	if (chunk)
		chunk__delete(chunk);
}
