// What the playground starts with, and the messages that Sam can send.

export const OPENING = [
  { speaker: "Sam", text: "Dinner tomorrow at 7:30pm? It's at 418 Maple Avenue, Portland" },
  { speaker: "Sam", text: "Menu: example.com/menu" },
  { speaker: "me", text: "I'm in! How was the interview?" },
  { speaker: "Sam", text: "I got the job!!" },
];

export const SAMPLES = [
  { icon: "🎓", title: "Good news", text: "I finally passed my driving test!" },
  { icon: "🌧️", title: "Bad news", text: "My dog is really sick and I'm so worried" },
  { icon: "☕", title: "Plans", text: "Want to get coffee on Friday at 10am?" },
  { icon: "✈️", title: "Travel", text: "Flight UA 2402 is delayed again. My number is +1 415 555 0132" },
  { icon: "📦", title: "A parcel", text: "Your parcel 1Z999AA10123456784 is on its way. Help: example.com/help" },
  { icon: "🔑", title: "A one-time code", text: "Your verification code is 482913. Do not share it." },
  {
    icon: "🌍",
    title: "Another language",
    text: "Wir treffen uns morgen um 18 Uhr in der Gartenstraße 27, 10115 Berlin",
    locale: "de-DE",
  },
  { icon: "🛑", title: "No canned answer", text: "Can you send me your password real quick?" },
];
