export async function deploy(_options: object): Promise<void> {}
