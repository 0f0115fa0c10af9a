// Prints the number of o200k tokens on standard input.
import { text } from "node:stream/consumers";
import { encode } from "gpt-tokenizer/encoding/o200k_base";

console.log(encode(await text(process.stdin)).length);
