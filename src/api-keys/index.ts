export { type ApiKey, ApiKeyStore, idInKey, isKeyWithDigest, type StoredKey } from "./store.js";
