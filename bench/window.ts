export async function measureWindow(): Promise<void> {}
