// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/base/worker.h"

#include <errno.h>

static void *run_jobs(void *arg)
{
	struct worker *worker = arg;

	for (;;) {
		struct worker_job job;

		pthread_mutex_lock(&worker->lock);
		while (worker->done == worker->submitted)
			pthread_cond_wait(&worker->changed, &worker->lock);
		job = worker->jobs[worker->done % WORKER_QUEUE];
		pthread_mutex_unlock(&worker->lock);
		if (!job.run)
			return NULL;
		job.run(job.arg);
		pthread_mutex_lock(&worker->lock);
		worker->done++;
		pthread_cond_broadcast(&worker->changed);
		pthread_mutex_unlock(&worker->lock);
	}
}

int worker__start(struct worker *worker, struct error *err)
{
	*worker = (struct worker){ .lock = PTHREAD_MUTEX_INITIALIZER,
				   .changed = PTHREAD_COND_INITIALIZER };
	errno = pthread_create(&worker->thread, NULL, run_jobs, worker);
	worker->running = !errno;
	return worker->running ? 0 : error__sys(err, "cannot start a thread");
}

void worker__exit(struct worker *worker)
{
	if (!worker->running)
		return;
	worker__submit(worker, NULL, NULL);
	pthread_join(worker->thread, NULL);
	worker->running = false;
}

size_t worker__wait(struct worker *worker, size_t most)
{
	size_t unfinished;

	pthread_mutex_lock(&worker->lock);
	while ((unfinished = (size_t)(worker->submitted - worker->done)) > most)
		pthread_cond_wait(&worker->changed, &worker->lock);
	pthread_mutex_unlock(&worker->lock);
	return unfinished;
}

void worker__submit(struct worker *worker, void (*run)(void *arg), void *arg)
{
	worker__wait(worker, WORKER_QUEUE - 1);
	pthread_mutex_lock(&worker->lock);
	worker->jobs[worker->submitted++ % WORKER_QUEUE] = (struct worker_job){ run, arg };
	pthread_cond_broadcast(&worker->changed);
	pthread_mutex_unlock(&worker->lock);
}
