export async function measureShapes(a: string, b: string): Promise<void> {}
