// SPDX-License-Identifier: GPL-2.0-or-later
#include "util/daemon/clients.h"

#include "util/base/text.h"
#include "util/daemon/daemon.h"
#include "util/daemon/listing.h"
#include "util/daemon/log.h"
#include "util/daemon/trust.h"

#include <errno.h>
#include <signal.h>
#include <sys/socket.h>

#define LONGEST_STALL (5 * NSEC_PER_SEC)
#define PING_PATIENCE (2 * NSEC_PER_SEC)

static void enter(struct client *client, enum client_state state, u64 now)
{
	client->state = state;
	client->since = now;
	client->moved = 0;
}

static char *named_session(struct request *request)
{
	char *name = request->verb == REQUEST_PING ? request->pinged : request->signal.name;

	name[SESSION_NAME_ROOM - 1] = '\0';
	return name;
}

static bool is_meant(const struct job *job, struct client *client)
{
	const char *name = named_session(&client->request);

	return !strcmp(name, ALL_SESSIONS) || !strcasecmp(name, job->config.name);
}

static void say_if_unknown(const struct jobs *jobs, struct client *client)
{
	const char *name = named_session(&client->request);
	AUTO_FREE char *shown = text__printable(name);

	if (strcmp(name, ALL_SESSIONS) != 0 && !jobs__find(jobs, name))
		buffer__printf(&client->answer, ANSWER_FAIL "%s (not found)\n", shown);
}

static void answer_signal(const struct jobs *jobs, struct client *client)
{
	vec__for_each(job, jobs) {
		if (!is_meant(job, client))
			continue;
		if (job__is_recording(job) && !kill(job->pid, SIGUSR2))
			buffer__printf(&client->answer, "signal %d sent to session '%s [%d]'\n",
				       SIGUSR2, job->config.name, job->pid);
		else
			buffer__printf(&client->answer, ANSWER_FAIL "%s (not running)\n",
				       job->config.name);
	}
	say_if_unknown(jobs, client);
}

static void await_ping(const struct jobs *jobs, struct client *client, u64 now)
{
	bool complete = true;

	vec__for_each(job, jobs) {
		if (!is_meant(job, client) || !job__is_recording(job) ||
		    job->answered >= client->since)
			continue;
		job__listen(job, now);
		complete &= job->answered >= client->since;
	}
	if (!complete && now - client->since < PING_PATIENCE)
		return;
	vec__for_each(job, jobs)
		if (is_meant(job, client))
			buffer__printf(&client->answer, "%s%s\n",
				       job->answered >= client->since ? "OK   " : ANSWER_FAIL,
				       job->config.name);
	say_if_unknown(jobs, client);
	enter(client, CLIENT_ANSWERED, now);
}

static void answer_list(const struct daemon *daemon, struct client *client, u64 now)
{
	const struct listing listing = { &client->answer, client->request.list.verbose,
					 client->request.list.separator, now };
	AUTO_FREE char *mistake = text__printable(daemon->mistake.text);

	listing__write(&listing, daemon->base.path, daemon->started, &daemon->jobs);
	if (*mistake)
		buffer__printf(&client->answer,
			       ANSWER_WARNING "the saved configuration is not in use: %s\n",
			       mistake);
}

/* Whoever asks to stop is answered by the end of the socket, once the base is free. */
static void take_request(struct daemon *daemon, struct client *client, u64 now)
{
	s32 verb = client->request.verb;

	enter(client,
	      verb == REQUEST_PING || verb == REQUEST_STOP ? CLIENT_WAITING : CLIENT_ANSWERED, now);
	switch (verb) {
	case REQUEST_LIST:
		answer_list(daemon, client, now);
		break;
	case REQUEST_SIGNAL:
		answer_signal(&daemon->jobs, client);
		break;
	case REQUEST_STOP:
		if (!daemon->stopping)
			daemon__stop(daemon);
		break;
	case REQUEST_PING:
		vec__for_each(job, &daemon->jobs)
			if (is_meant(job, client) && job__is_recording(job))
				job__ping(job, now);
		break;
	default:
		buffer__printf(&client->answer, ANSWER_FAIL "request %d is unknown\n", verb);
	}
}

/* Whether all `size` bytes have now moved. */
static bool progress(struct client *client, ssize_t moved, size_t size, u64 now)
{
	client->moved += (size_t)MAX(moved, 0);
	if (client->moved == size)
		return true;
	if (!moved || (moved < 0 && errno != EAGAIN) || now - client->since > LONGEST_STALL)
		client->state = CLIENT_GONE;
	return false;
}

static void serve(struct daemon *daemon, struct client *c, u64 now)
{
	if (c->state == CLIENT_ASKING &&
	    progress(c, read(c->fd, (char *)&c->request + c->moved, sizeof(c->request) - c->moved),
		     sizeof(c->request), now))
		take_request(daemon, c, now);
	if (c->state == CLIENT_WAITING && c->request.verb == REQUEST_PING)
		await_ping(&daemon->jobs, c, now);
	if (c->state == CLIENT_ANSWERED &&
	    progress(c,
		     send(c->fd, buffer__string(&c->answer) + c->moved, c->answer.nr - c->moved,
			  MSG_NOSIGNAL),
		     c->answer.nr, now))
		c->state = CLIENT_GONE;
}

static void drop(struct clients *clients, struct client *client)
{
	close(client->fd);
	buffer__exit(&client->answer);
	memmove(client, client + 1,
		(size_t)(clients->at + --clients->nr - client) * sizeof(*client));
}

/* At the cost of the oldest client that is not waiting for us, if there is one. */
static void make_room(struct clients *clients)
{
	size_t oldest = 0;

	while (oldest < clients->nr && clients->at[oldest].state == CLIENT_WAITING)
		oldest++;
	drop(clients, &clients->at[oldest < clients->nr ? oldest : 0]);
}

static void admit(struct clients *clients, int socket, u64 now)
{
	int fd = accept4(socket, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
	uid_t user;

	if (fd < 0)
		return;
	if (!trust__peer(fd, &user)) {
		daemon__log("refused a client of user %u", user);
		close(fd);
		return;
	}
	if (clients->nr == MOST_CLIENTS)
		make_room(clients);
	vec__push(clients, (struct client){ fd, .since = now });
}

void clients__serve(struct daemon *daemon, u64 now)
{
	struct clients *clients = &daemon->clients;

	admit(clients, daemon->base.socket, now);
	for (size_t i = clients->nr; i--;) {
		serve(daemon, &clients->at[i], now);
		if (clients->at[i].state == CLIENT_GONE)
			drop(clients, &clients->at[i]);
	}
}

size_t clients__poll_on(const struct clients *clients, struct pollfd *fds)
{
	size_t count = 0;

	vec__for_each(client, clients)
		if (client->state != CLIENT_WAITING)
			fds[count++] = (struct pollfd){ client->fd, client->state == CLIENT_ASKING
									    ? POLLIN
									    : POLLOUT };
	return count;
}

bool clients__await_ping(const struct clients *clients)
{
	vec__for_each(client, clients)
		if (client->state == CLIENT_WAITING && client->request.verb == REQUEST_PING)
			return true;
	return false;
}

void clients__exit(struct clients *clients)
{
	while (clients->nr)
		drop(clients, &clients->at[clients->nr - 1]);
	vec__exit(clients);
}
