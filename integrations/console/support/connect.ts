function workerUrl(): string {
  const url = process.env.TOPICGATE_TEST_CONNECT;
  if (!url) throw new Error(`TOPICGATE_TEST_CONNECT is not set; run "make test-web" in the repository's root`);
  return url;
}

/** The worker's entry in the service's config. The names are those that "testenv run --full" gives it. */
export const connectEntry = () => ({
  name: 'etl',
  url: workerUrl(),
  group_id: 'connect-cluster',
  config_topic: 'connect-configs',
  offset_topic: 'connect-offsets',
  status_topic: 'connect-status',
});

/** Its task fails at the start for as long as the file's folder is missing. */
export async function createFileSink(name: string, topic: string, file: string) {
  const response = await fetch(`${workerUrl()}/connectors/${name}/config`, {
    method: 'PUT',
    headers: { 'Content-Type': 'application/json' },
    body: JSON.stringify({ 'connector.class': 'FileStreamSink', topics: topic, file }),
  });
  if (!response.ok) throw new Error(`the worker refused ${name}: ${await response.text()}`);
}

export async function taskState(name: string): Promise<string | undefined> {
  const response = await fetch(`${workerUrl()}/connectors/${name}/status`);
  const status = (await response.json()) as { tasks?: { state: string }[] };
  return status.tasks?.[0]?.state;
}
