export * from './database.ts';
export * from './environment.ts';
export * from './kafkaLink.ts';
export * from './program.ts';
export * from './service.ts';
