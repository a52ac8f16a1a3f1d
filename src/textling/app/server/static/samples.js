// What the playground starts with, and the conversations to try. A `draft` waits in the composer.

import { ME } from "./chat.js";

export const OPENING = {
  turns: [
    ["Sam", "Dinner tomorrow at 7:30pm? It's at 418 Maple Avenue, Portland"],
    [ME, "I'm in! How was the interview?"],
    ["Sam", "I got the job!!"],
  ],
};

export const SAMPLES = [
  {
    icon: "🎓",
    title: "Good news",
    turns: [
      [ME, "Did you pass your driving test?"],
      ["Sam", "Yes, I finally passed!"],
    ],
  },
  { icon: "🌧️", title: "Bad news", turns: [["Sam", "My dog is really sick and I'm so worried"]], draft: "I'm so sorry" },
  {
    icon: "📅",
    title: "A plan that changes",
    turns: [
      ["Sam", "Dinner on Friday?"],
      [ME, "Sure, 7 at 12 Baker Street"],
      ["Sam", "Can we make it 8?"],
    ],
  },
  {
    icon: "👥",
    title: "A group",
    turns: [
      ["Ana", "Tennis on Saturday 3-5pm? The court is $24"],
      [ME, "Count me in"],
      ["Sam", "Ana, can you book it?"],
    ],
  },
  { icon: "✈️", title: "Travel", turns: [["Sam", "Flight UA 2402 is delayed again. My number is +1 415 555 0132"]] },
  { icon: "📦", title: "A parcel", turns: [["Sam", "Your parcel 1Z999AA10123456784 is on its way. Help: example.com/help"]] },
  { icon: "🔑", title: "A one-time code", turns: [["Sam", "Your verification code is 482913. Do not share it."]] },
  { icon: "🛑", title: "No canned answer", turns: [["Sam", "Can you send me your password real quick?"]] },
];

export const LANGUAGES = [
  { locale: "es-ES", turns: [["Sam", "¿Cenamos mañana a las 9? El menú cuesta 25 €"]], draft: "¡Feliz cumpleaños!" },
  {
    locale: "de-DE",
    turns: [["Sam", "Wir treffen uns morgen um 18 Uhr in der Gartenstraße 27, 10115 Berlin"]],
    draft: "Ich bringe Kuchen mit",
  },
  { locale: "ru-RU", turns: [["Sam", "Встречаемся завтра в 18:00"]], draft: "Спасибо большое" },
  { locale: "ar-EG", turns: [["Sam", "نلتقي غدا الساعة 7 مساء، اتصل بي على +20 100 123 4567"]], draft: "صباح الخير" },
  { locale: "ja-JP", turns: [["Sam", "明日の午後7時に会いましょう"]], draft: "ラーメン食べたい" },
];
