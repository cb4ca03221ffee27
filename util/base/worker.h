// SPDX-License-Identifier: GPL-2.0-or-later
/* A thread that runs jobs in order, for work that must not hold up the draining of rings. */
#pragma once

#include "util/base/error.h"

#include <pthread.h>

#define WORKER_QUEUE 16

struct worker_job {
	void (*run)(void *arg);
	void *arg;
};

struct worker {
	pthread_t thread;
	pthread_mutex_t lock;
	pthread_cond_t changed;
	struct worker_job jobs[WORKER_QUEUE];
	u64 submitted;
	u64 done;
	bool running;
};

/* The thread takes the caller's priority and signal mask. */
int worker__start(struct worker *worker, struct error *err);
/* Waits for the jobs. A zeroed worker may be passed. */
void worker__exit(struct worker *worker);

/* Waits while the queue is full. */
void worker__submit(struct worker *worker, void (*run)(void *arg), void *arg);
/* Waits until at most `most` jobs are unfinished, and returns how many are. */
size_t worker__wait(struct worker *worker, size_t most);
