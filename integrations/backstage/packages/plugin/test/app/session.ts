/** Who uses the test's app. The test sets it before the page loads. */
export interface Session {
  user: string;
  token: string;
  /** Where discovery finds kafka-topics. */
  target: string;
}
