/** The name of the SSM parameter in which a stack describes itself. */
export function parameterOf(stackName: string): string {
  return `/carrel/${stackName}`;
}
